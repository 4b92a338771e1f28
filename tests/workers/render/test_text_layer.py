"""A PDF's own text is the truth where it shows, and only there."""

import pymupdf
import pytest

from layout.errors import RefusedFile
from layout.structure.report.native import native_page_result
from tests.support.answers import merged, natively, prose_of
from tests.support.documents import Layout, Table, draw, rendered_page, save, scan
from tests.support.simulated_qwen import table_html

ROWS = [
    ["Item", "Count", "Price"],
    ["Hedge trimming", "6", "228.00"],
    ["Lawn care", "2", "149.00"],
    ["Gravel", "4", "45.00"],
]


def parsed(document, folder):
    return natively(save(document, folder / "page.pdf"))


def html(markup, width=500):
    document = draw(Layout())
    document[0].insert_htmlbox((60, 80, 60 + width, 400), markup)
    document.subset_fonts()
    return document


def slanted(page, point, text, degrees, **style):
    page.insert_text(point, text, morph=(pymupdf.Point(point), pymupdf.Matrix(degrees)), **style)


@pytest.mark.parametrize("size", [3, 5, 9])
def test_signs_and_currency_marks_come_out_at_any_size(tmp_path, size):
    text = "Withdrawals - 26,557.01 and ₹ 1,200.50 , less ( 7 % ) * of € 3.10"
    result = parsed(html(f'<p style="font-size:{size}px">{text}</p>'), tmp_path)
    assert (prose_of(result), result.review.needed) == ([text], False)


def test_a_model_neither_changes_the_layer_nor_adds_to_it(tmp_path):
    rows = [["Payee", "Amount"], ["Ann O'Neil", "- 26,557.01"], ["Jo Marsh", "$ 12.00"], ["Al Dunn", "-"]]
    said = [["Payee", "Amount"], ["Ann ONeill!", "26,557.01"], ["Jo Marsh.", "£ 12.00"], ["Al Dunn", ""]]
    for rules in ("grid", "none"):
        rendered = rendered_page(draw(Layout([Table("", rows, rules)])), tmp_path)
        assert merged(rendered, table_html(said), corrects=True).tables[0].rows == rows


def test_a_raised_mark_is_a_superscript_and_an_ordinal_is_not(tmp_path):
    result = parsed(
        html("Stock of 455<sup>1</sup> crates<sup>(a)</sup> on the 4<sup>th</sup>, as CO<sub>2</sub>"), tmp_path
    )
    assert prose_of(result) == ["Stock of 455¹ crates⁽ᵃ⁾ on the 4th, as CO2"]


def test_struck_out_words_are_marked_and_underlined_ones_are_not(tmp_path):
    result = parsed(html("Pay <s>840.00 by Monday</s> 715.00 <u>by Friday</u>"), tmp_path)
    assert prose_of(result) == ["Pay ~~840.00 by Monday~~ 715.00 by Friday"]


def test_a_rule_that_text_has_slipped_onto_strikes_nothing_out(tmp_path):
    document = draw(Layout(notes=["Balance 840.00"]))
    document[0].draw_line((20, 36.5), (500, 36.5), width=0.5)
    assert prose_of(parsed(document, tmp_path)) == ["Balance 840.00"]


@pytest.mark.parametrize(("cover", "new"), [((1, 1, 1), "310.75"), ((1, 1, 1), "149.50"), ((0, 0, 0), "")])
def test_text_under_a_box_is_gone_and_what_is_typed_over_it_stands(tmp_path, cover, new):
    document = draw(Layout([Table("", ROWS)]))
    old = document[0].search_for("149.00")[0]
    document[0].draw_rect(old, color=None, fill=cover)
    document[0].insert_text((old.x0, old.y1 - 2.7), new, fontsize=9)
    assert parsed(document, tmp_path).tables[0].rows[2] == ["Lawn care", "2", new]


def test_white_text_behind_black_text_is_not_there(tmp_path):
    document = draw(Layout())
    document[0].insert_text((50, 40), "Total 999.99", color=(1, 1, 1))
    document[0].insert_text((50, 40), "Amount 12.50")
    assert prose_of(parsed(document, tmp_path)) == ["Amount 12.50"]


def test_a_word_drawn_twice_for_weight_is_there_once(tmp_path):
    document = draw(Layout(notes=["Total 12.50", "Thank you"]))
    document[0].insert_text((50.4, 40), "Total 12.50", fontsize=10)
    assert " ".join(prose_of(parsed(document, tmp_path))) == "Total 12.50 Thank you"


@pytest.mark.parametrize(("degrees", "size"), [(12, 14), (20, 44), (0, 60)])
def test_a_stamp_or_a_watermark_stays_out_of_the_table(tmp_path, degrees, size):
    document = draw(Layout([Table("", ROWS)]))
    slanted(document[0], (205, 112), "PAID COPY", degrees, fontsize=size, color=(1, 0, 0), fill_opacity=0.4)
    result = parsed(document, tmp_path)
    assert ([table.rows for table in result.tables], prose_of(result), result.status) == (
        [ROWS],
        ["PAID COPY"],
        "clean",
    )


@pytest.mark.parametrize(
    ("lines", "text"),
    [
        (["They agreed on the replace-", "ment of the slipway"], "They agreed on the replacement of the slipway"),
        (["A long-term loan needs long-", "term security"], "A long-term loan needs long-term security"),
        (["We list both the pre-", "and post-tax sums"], "We list both the pre- and post-tax sums"),
        (["Send it to the Schmidt-", "Weber office today"], "Send it to the Schmidt-Weber office today"),
        (["请在本月二十日以前把借用", "的工具全部送回仓库。"], "请在本月二十日以前把借用的工具全部送回仓库。"),
    ],
)
def test_a_word_that_a_line_ends_in_is_put_together(tmp_path, lines, text):
    assert prose_of(parsed(html("<br>".join(lines)), tmp_path)) == [text]


def test_an_accent_that_is_a_glyph_of_its_own_joins_its_letter(tmp_path):
    document = draw(Layout())
    x = 50 + pymupdf.get_text_length("Min")
    for at, text in ((50, "Min"), (x + 1, "\xb4"), (x, "ac signed")):
        document[0].insert_text((at, 40), text)
    assert prose_of(parsed(document, tmp_path)) == ["Minác signed"]


def test_a_font_that_claims_latin_and_shows_another_script_is_flagged(tmp_path, monkeypatch):
    monkeypatch.setenv("TESSDATA_PREFIX", str(tmp_path))  # so that no language reads it
    document = html("<p>चावल टमाटर अदरक पालक</p>")
    for font in document[0].get_fonts():
        table = document.get_new_xref()
        document.update_object(table, "<<>>")
        codes = " ".join(f"<{code:04x}> <{97 + code % 26:04x}>" for code in range(4, 100))
        cmap = f"1 begincodespacerange <0000> <ffff> endcodespacerange 96 beginbfchar {codes} endbfchar"
        document.update_stream(table, f"/CIDInit /ProcSet findresource begin begincmap {cmap} endcmap end".encode())
        document.xref_set_key(font[0], "ToUnicode", f"{table} 0 R") if "Deva" in font[3] else None
    document[0].insert_text((60, 60), "Market arrivals of the week")
    result = parsed(document, tmp_path)
    assert (prose_of(result), result.status) == (["Market arrivals of the week"], "partial")


def test_a_garbled_subset_does_not_pass_under_the_name_of_a_sound_one(tmp_path):
    page = (document := pymupdf.open()).new_page()
    lines = {"AAAAAB": "Statement of earnings for the month", "AAAAAC": "Amount 1,156.28 paid"}
    for n, (tag, text) in enumerate(lines.items()):
        font = document.get_new_xref()
        document.update_object(font, f"<</Type/Font/Subtype/Type1/BaseFont/{tag}+Helvetica>>")
        page.insert_text((60, 60 + 30 * n), text, fontname="helv", fontsize=12)
        stream = page.get_contents()[-1]
        document.update_stream(stream, document.xref_stream(stream).replace(b"/helv", f"/{tag}".encode()))
        document.xref_set_key(
            int(document.xref_get_key(page.xref, "Resources")[1].split()[0]), f"Font/{tag}", f"{font} 0 R"
        )
    table = document.get_new_xref()
    document.update_object(table, "<<>>")
    codes = " ".join(f"<{code:02x}> <{97 + code * 7 % 26:04x}>" for code in range(33, 127))
    cmap = f"1 begincodespacerange <00> <ff> endcodespacerange 94 beginbfchar {codes} endbfchar"
    document.update_stream(table, f"/CIDInit /ProcSet findresource begin begincmap {cmap} endcmap end".encode())
    document.xref_set_key(font, "ToUnicode", f"{table} 0 R")
    assert " ".join(prose_of(parsed(document, tmp_path))) == " ".join(lines.values())


def test_ocr_reads_a_scanned_block_and_leaves_the_layer_alone(tmp_path):
    document = draw(Layout(notes=["Statement of account for March"] * 4))
    block = draw(Layout(notes=["Received 4,120.75 with thanks"]))[0].get_pixmap(dpi=200, clip=(40, 20, 300, 60))
    document[0].insert_image((40, 300, 300, 340), pixmap=block)
    *typed, read = (element for element in parsed(document, tmp_path).pages[0].elements if element.text)
    assert {(element.source, element.confidence) for element in typed} == {("text_layer", None)}
    assert (read.text, read.source, read.confidence > 0.9) == ("Received 4,120.75 with thanks", "ocr", True)


def test_a_portfolio_is_refused_by_name(tmp_path):
    document = draw(Layout(notes=["Open this in a viewer"]))
    document.embfile_add("bill.pdf", draw(Layout([Table("", ROWS)])).tobytes())
    assert parsed(document, tmp_path).status == "clean"  # an attachment alone, as in a Factur-X invoice
    document.xref_set_key(document.pdf_catalog(), "Collection", "<</View/D>>")
    with pytest.raises(RefusedFile, match="portfolio") as refusal:
        parsed(document, tmp_path)
    assert refusal.value.code == "pdf_portfolio"


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("Was <s>€49.00</s> for <s>5</s> 4 nights", "Was ~~€49.00~~ for ~~5~~ 4 nights"),
        ("Dental cover ✓ Travel cover ✗", "Dental cover ✓ Travel cover ✗"),
        (
            "Please write to accounts-<br>payable@example.com today",
            "Please write to accounts-payable@example.com today",
        ),
    ],
)
def test_what_changes_a_meaning_is_kept(tmp_path, markup, text):
    assert prose_of(parsed(html(markup), tmp_path)) == [text]


def test_a_space_that_takes_no_room_parts_no_word(tmp_path):
    document = draw(Layout())
    for before, text in (("", "Account bal "), ("Account bal", "ance 1, "), ("Account balance 1,", "250.00 is due")):
        document[0].insert_text((60 + pymupdf.get_text_length(before, fontsize=11), 100), text, fontsize=11)
    assert prose_of(parsed(document, tmp_path)) == ["Account balance 1,250.00 is due"]


@pytest.mark.parametrize(("offset", "figure"), [(0, "13"), (2.5, ".13")])
def test_a_leaders_last_dot_is_no_decimal_point_if_it_keeps_the_pitch(tmp_path, offset, figure):
    document = draw(Layout())
    document[0].insert_text((60, 100), "Fees", fontsize=11)
    for n in range(20):
        document[0].insert_text((90 + 6 * n, 100), ".", fontsize=11)
    document[0].insert_text((210 + offset, 100), ".13", fontsize=11)
    assert [word.text for word in rendered_page(document, tmp_path).words if "3" in word.text] == [figure]


def test_a_point_whose_font_calls_it_a_space_and_a_point_parts_no_number(tmp_path):
    document = draw(Layout())
    document[0].insert_text((60, 100), "Arrests rose to 467.9 that year", fontsize=11)
    table, cmap = document.get_new_xref(), "1 begincodespacerange <00> <ff> endcodespacerange"
    cmap += " 1 beginbfrange <30> <7e> <0030> endbfrange 2 beginbfchar <20> <0020> <2e> <0020002e> endbfchar"
    document.update_object(table, "<<>>")
    document.update_stream(table, f"/CIDInit /ProcSet findresource begin begincmap {cmap} endcmap end".encode())
    document.xref_set_key(document[0].get_fonts()[-1][0], "ToUnicode", f"{table} 0 R")
    assert "467 .9" in pymupdf.open(stream=document.tobytes())[0].get_text()
    assert prose_of(parsed(document, tmp_path)) == ["Arrests rose to 467.9 that year"]


def test_letter_spaced_type_is_in_words(tmp_path):
    document = draw(Layout(notes=["TOTAL DUE -1,204.50"]))
    stream = document[0].get_contents()[0]
    document.update_stream(stream, document.xref_stream(stream).replace(b"BT", b"BT 2 Tc"))
    assert prose_of(parsed(document, tmp_path)) == ["TOTAL DUE -1,204.50"]


def test_a_typed_stamp_on_a_scan_leaves_the_figure_under_it(tmp_path):
    document = scan(draw(Layout([Table("", ROWS)])), 0)
    document[0].insert_text((380, 96), "CHECKED", fontsize=15, color=(1, 0, 0), fill_opacity=0.4)
    result = parsed(document, tmp_path)
    assert ([table.rows for table in result.tables], prose_of(result)) == ([ROWS], ["CHECKED"])


def test_short_figures_that_are_only_drawn_are_read(tmp_path):
    document = draw(Layout(notes=["Quantity ordered", "Boxes delivered", "Items returned"]))
    drawn = draw(Layout(notes=["10", "1", "0"]))[0].get_pixmap(dpi=300, clip=(40, 20, 90, 100))
    document[0].insert_image((190, 20, 240, 100), pixmap=drawn)
    assert [word.text for word in rendered_page(document, tmp_path).words if word.source == "ocr"] == ["10", "1", "0"]


def test_a_paragraph_that_is_tagged_with_its_text_keeps_each_figure_on_its_line(tmp_path):
    lines, document = ["8 581 kWh", "4 364 kWh", "4 217 kWh"], draw(Layout())
    for n, line in enumerate(lines):
        document[0].insert_text((60, 100 + 30 * n), line, fontsize=9)
    drawn = document[0].read_contents()
    for xref in document[0].get_contents():
        document.update_stream(xref, b" ")
    document.update_stream(xref, b"/Span <</ActualText ( %b )>> BDC\n%b\nEMC" % (" ".join(lines).encode(), drawn))
    result = parsed(document, tmp_path)
    assert ([element.text for element in result.pages[0].elements], result.review.needed) == (lines, False)


def test_a_font_with_very_tall_boxes_keeps_its_lines_apart(tmp_path):
    lines, document = (
        ["Place the tubes in the rack", "and then add a drop of dye", "to each one of them"],
        draw(Layout()),
    )
    document[0].insert_font("tall", fontbuffer=pymupdf.Font("tiro").buffer)
    document[0].insert_text((60, 100), lines, fontname="tall")
    for xref in range(1, document.xref_length()):
        if document.xref_get_key(xref, "Type")[1] == "/FontDescriptor":
            document.xref_set_key(xref, "Ascent", "2900")
            document.xref_set_key(xref, "Descent", "-1900")
    assert [word.text for word in rendered_page(document, tmp_path).words] == " ".join(lines).split()


def test_the_footnotes_of_both_columns_follow_the_body(tmp_path):
    document = draw(Layout())
    for n, x in enumerate((50, 320), 1):
        document[0].insert_textbox(
            (x, 100, x + 240, 640), f"Column {n} goes on for a good while yet. " * 30, fontsize=11
        )
        document[0].draw_line((x, 650), (x + 70, 650), width=0.5)
        notes = [f"{2 * n + m} Marsh, A History of Coffee, {90 + m}." for m in range(2)]
        document[0].insert_text((x, 664), notes, fontsize=8)
    result = native_page_result(rendered_page(document, tmp_path), 1, lambda _: ())
    kinds = [element.kind for element in result.page.elements]
    assert (kinds[:2], set(kinds[2:])) == (["text", "text"], {"footnote"})
