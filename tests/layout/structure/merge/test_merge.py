import pymupdf
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from layout.answers.images.masks import white_out
from layout.answers.matching.masking import retry_masks
from layout.boxes import Box
from layout.structure.merge.order import reading_order
from layout.structure.report.page import page_result
from tests.support.answers import ledger_of, merged
from tests.support.documents import Layout, Table, draw, five_tables, rendered_page
from tests.support.simulated_qwen import table_html

ROWS = [
    ["Item", "Count", "Price"],
    ["Tea", "2", "3.50"],
    ["Tea", "2", "3.50"],
    ["", "", ""],
    ["Cake", "", "4.25"],
    ["Sum due", "4", "11.25"],
]


@pytest.fixture(scope="module")
def bills(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bills")
    return {rules: rendered_page(draw(Layout([Table("", ROWS, rules)])), folder) for rules in ("grid", "rows", "none")}


@pytest.mark.parametrize("rules", ["grid", "rows", "none"])
def test_a_table_said_twice_comes_once_and_real_twins_stay(bills, rules):
    result = merged(bills[rules], table_html(ROWS) * 2)
    assert [table.rows for table in result.tables] == [ROWS]
    assert result.page.status == "clean"


@pytest.mark.parametrize("rules", ["grid", "rows"])
def test_blank_rows_come_from_the_rules_whatever_the_model_says(bills, rules):
    for blanks in (0, 9):
        result = merged(bills[rules], table_html([*ROWS[:3], *[[""] * 3] * blanks, *ROWS[4:]]))
        assert [table.rows for table in result.tables] == [ROWS]


@pytest.mark.parametrize("rules", ["grid", "rows", "none"])
def test_an_amount_shifted_across_a_blank_cell_goes_back(bills, rules):
    result = merged(bills[rules], table_html([[text for text in row if text] or row for row in ROWS]))
    assert result.tables[0].rows == ROWS


def test_blank_cells_of_a_ruled_table_come_from_its_rules(bills):
    cells = merged(bills["grid"], table_html(ROWS)).tables[0].cells
    assert {(bool(cell.text), cell.source) for cell in cells} == {(True, "model"), (False, "ruling")}


def test_totals_under_a_grid_stay_in_its_table(tmp_path):
    document = draw(Layout([Table("", ROWS[:5])]))
    for col, text in enumerate(ROWS[5]):
        document[0].insert_text((54 + col * 512 / 3, 146), text, fontsize=9)
    assert [table.rows for table in merged(rendered_page(document, tmp_path), table_html(ROWS)).tables] == [ROWS]


@pytest.mark.parametrize(
    ("printed", "said"),
    [("-45.10", "45.10"), ("- 45.10", "45.10"), ("(45.10)", "45.10"), (".75", "75"), ("4.51", "45.1")],
)
def test_an_amount_that_loses_its_sign_or_point_is_never_passed(tmp_path, printed, said):
    rendered = rendered_page(draw(Layout([Table("", [["Item", "Amount"], ["Fee", printed]])])), tmp_path)
    right, wrong = (merged(rendered, table_html([["Item", "Amount"], ["Fee", text]])) for text in (printed, said))
    assert (right.tables[0].rows[1][1], right.tables[0].needs_review) == (printed, False)
    assert wrong.tables[0].needs_review


@pytest.mark.parametrize("style", [{"fontsize": 72}, {"fontsize": 4}, {"color": (0.9,)}, {"color": (1, 1, 0)}])
def test_words_too_large_small_or_pale_to_find_as_ink_still_count(tmp_path, style):
    document = draw(Layout(notes=["Ordinary Body Text Of The Letter"]))
    document[0].insert_text((50, 300), "no fee 35", **style)
    rendered, body = rendered_page(document, tmp_path), "<p>Ordinary Body Text Of The Letter</p>"
    assert merged(rendered, body).page.status == "partial"
    assert merged(rendered, body + "<p>no fee 35</p>").page.elements[1].text == "no fee 35"


@pytest.mark.parametrize("drawing", [(480, 600, 560, 640), (45, 45, 565, 155)], ids=["logo", "shading"])
def test_a_drawing_does_not_make_a_table_a_picture(tmp_path, drawing):
    document = draw(Layout([Table("", ROWS, "none")]))
    document[0].draw_rect(drawing, fill=(0.7, 0.8, 0.9), width=0, overlay=False)
    box = f"60 40 950 {drawing[3] * 1000 // 792}"
    assert merged(rendered_page(document, tmp_path), f'<img data-bbox="{box}">').page.coverage == 0


def test_a_formula_is_kept_whole(tmp_path):
    rendered = rendered_page(draw(Layout(notes=["y = 2 x + 31"])), tmp_path)
    result = merged(rendered, '<div class="formula" data-bbox="70 35 200 55">y = 2 \\cdot x + 31</div>')
    assert (result.page.status, result.page.elements[0].text) == ("clean", "y = 2 \\cdot x + 31")


def test_one_of_two_identical_rows_left_out_is_noticed(bills):
    result = merged(bills["grid"], table_html(ROWS[:2] + ROWS[3:]))
    assert (result.page.status, len(result.page.unread)) == ("partial", 3)


@pytest.mark.parametrize("rules", ["grid", "none"])
def test_text_with_no_ink_under_it_is_dropped(bills, rules):
    invented = '<p data-bbox="100 700 500 720">Thank you for your custom</p>'
    result = merged(bills[rules], table_html([*ROWS, ["Coffee", "7", "98.10"]]) + invented)
    assert [table.rows for table in result.tables] == [ROWS]
    assert [element.kind for element in result.page.elements] == ["table"]


@pytest.mark.parametrize("rules", ["grid", "rows", "none"])
@pytest.mark.parametrize(
    "claim",
    [
        '<div class="image" {}></div>',
        "<table {}></table>",
        "<p {}>Item</p>",
        '<p class="formula" {}>E = mc^2 + Item</p>',
    ],
)
def test_a_box_over_a_table_does_not_account_for_it(bills, rules, claim):
    assert merged(bills[rules], claim.format('data-bbox="60 40 950 220"')).page.coverage < 0.15


def test_a_lone_word_called_a_picture_is_still_unread(five_table_scan):
    result = merged(five_table_scan, '<img data-bbox="70 30 260 80">')
    assert (result.page.coverage, result.page.elements) == (0, [])


def test_a_crossed_box_is_writing_and_a_tick_accounts_for_it(tmp_path):
    document = draw(Layout(notes=["      Paid by card", "Signed for the treasurer"]))
    document[0].draw_rect((50, 31, 60, 41), width=0.6)
    document[0].draw_polyline([(50, 31), (60, 41), (50, 41), (60, 31)], width=0.6)
    rendered, rest = rendered_page(document, tmp_path), "Paid by card</p><p>Signed for the treasurer</p>"
    assert merged(rendered, f"<p>{rest}").page.status == "partial"
    assert merged(rendered, f"<p>☒ {rest}").page.status == "clean"


def test_a_chart_excuses_its_labels(tmp_path):
    document = draw(Layout())
    for n, height in enumerate([60, 140, 100]):
        document[0].draw_rect((120 + 90 * n, 300 - height, 170 + 90 * n, 300), fill=(0.5, 0.7, 0.9), width=0)
        document[0].insert_text((130 + 90 * n, 315), str(2020 + n))
    result = merged(rendered_page(document, tmp_path), '<img data-bbox="150 180 620 410">')
    assert (result.page.status, [element.kind for element in result.page.elements]) == ("clean", ["picture"])


def test_words_that_a_retry_reads_go_back_into_their_paragraph(tmp_path):
    rendered = rendered_page(draw(Layout(notes=["Payment is due within thirty days of the invoice date."])), tmp_path)
    result = merged(rendered, "<p>Payment is due within of the invoice date.</p>", "<p>thirty days</p>")
    assert [element.text for element in result.page.elements] == [
        "Payment is due within thirty days of the invoice date."
    ]


def test_a_word_broken_over_two_lines_is_accounted_for(tmp_path):
    document = draw(Layout())
    document[0].insert_text((50, 100), "The claim needs an accom-\npanying receipt")
    assert (
        merged(rendered_page(document, tmp_path), "<p>The claim needs an accompanying receipt</p>").page.status
        == "clean"
    )


def test_a_script_without_spaces_is_matched(tmp_path):
    document = draw(Layout())
    document[0].insert_text((50, 100), "本表列出了高速公路各个路段的设计速度和车道数量", fontname="china-s")
    result = merged(rendered_page(document, tmp_path), "<p>本表列出了高速公路各个路段的设计速度和车道数量</p>")
    assert (result.page.status, result.page.elements[0].text[5:9]) == ("clean", "高速公路")


def test_writing_with_no_second_reading_is_believed_by_its_size(tmp_path):
    text = "התשלום יבוצע בתוך שלושים ימים"
    page = pymupdf.open().new_page(width=612, height=792)
    page.insert_htmlbox((60, 80, 300, 110), text)
    document = draw(Layout())
    document[0].insert_image(page.rect, pixmap=page.get_pixmap(dpi=200))
    rendered, at = rendered_page(document, tmp_path), 'data-bbox="90 95 500 130"'
    result = merged(rendered, f"<p {at}>{text}</p>")
    assert (result.page.status, result.page.elements[0].text) == ("clean", text)
    assert merged(rendered, f"<p {at}>{text[:6]}</p>").page.status == "failed"


def test_columns_are_read_one_after_the_other():
    boxes = [Box(0, 0, 100, 8), Box(0, 10, 45, 30), Box(0, 32, 45, 50), Box(55, 10, 100, 30), Box(55, 32, 100, 50)]
    assert reading_order(boxes[::-1], lambda box: box, 10) == boxes


@settings(max_examples=40)
@given(st.lists(st.lists(st.sampled_from(ROWS), max_size=10), max_size=3))
def test_rows_in_any_order_and_any_number_merge_to_the_page(bills, answers):
    result = merged(bills["grid"], *map(table_html, answers), table_html(ROWS))
    assert [table.rows for table in result.tables] == [ROWS]


@settings(max_examples=40)
@given(
    st.sampled_from(["rows", "none"]),
    st.lists(
        st.lists(st.lists(st.sampled_from([text for row in ROWS for text in row]), max_size=4), max_size=6), max_size=3
    ),
)
def test_whatever_is_said_no_word_is_lost_in_silence_or_given_twice(bills, rules, answers):
    ledger = ledger_of(bills[rules], *map(table_html, answers))
    result = page_result(ledger, 1, [], "not_read")
    given_texts = [cell.text for table in result.tables for cell in table.cells] + [
        e.text or "" for e in result.page.elements
    ]
    disputed = any(cell.check == "disputed" for table in result.tables for cell in table.cells)
    words = " ".join(given_texts).split() + [word.text for word in ledger.unread]
    assert len(words) == len(bills[rules].words)
    assert disputed or sorted(words) == sorted(word.text for word in bills[rules].words)
    for table in result.tables:
        assert sum(cell.row_span * cell.col_span for cell in table.cells) == table.n_rows * table.n_cols


@settings(max_examples=25)
@given(st.lists(st.sampled_from(five_tables().texts), unique=True))
def test_a_mask_takes_the_words_that_were_read_and_no_others(five_table_scan, texts):
    rendered = five_table_scan
    ledger = ledger_of(rendered, "".join(f"<p>{text}</p>" for text in texts))
    image = white_out(rendered, retry_masks(ledger), ledger.to_retry)
    for word in rendered.words:
        if word in ledger.to_retry:
            assert (image[word.box.pixels] == rendered.image[word.box.pixels]).all()
        elif not word.mark:
            assert image[word.box.pixels].min() == 255
