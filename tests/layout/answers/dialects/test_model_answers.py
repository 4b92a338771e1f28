import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from layout.answers.dialects.answer import Answer
from layout.answers.dialects.deepseek import DeepSeekParser
from layout.answers.dialects.dots import DotsParser
from layout.answers.dialects.events import Text
from layout.answers.dialects.markdown import MarkdownParser
from layout.boxes import Box

BOX = Box(0.1, 0.2, 0.3, 0.4)
AT = 'data-bbox="100 200 300 400"'


def dots():
    return DotsParser((500, 2000))


def events_of(make, chunks):
    parser = make()
    return [event for chunk in chunks for event in parser.push(chunk)] + parser.finish()


def answer_of(text, make=MarkdownParser):
    answer, events = Answer(), events_of(make, [text])
    assert events == events_of(make, text)
    for event in events:
        answer.add(event)
    return answer


def blocks(text, make=MarkdownParser):
    return [(b.kind, b.box, "¦".join(entry.text for entry in b.entries)) for b in answer_of(text, make).blocks]


@pytest.mark.parametrize("form", ["{}", "<p>{}</p>", "| {} |", "<table><tr><td>{}</td></tr></table>"])
@pytest.mark.parametrize(
    "text",
    [
        "p < 0.05", "a<b and c>d", "<LOD", "<john@example.com>", "x<y$", "R&D &copy AT&T;", "$5 and $6", "2*3*4",
        "the <title> and <style> tags",
        "a_b_c", "so $a<b>c$", "so $|x| *y* .....$", r"so \(a|b \hfill\)", r"so $\{a\} \\ b$", "Yes!", r"C:\par\it",
    ],
)  # fmt: skip
def test_text_and_formulas_are_kept_as_written(form, text):
    assert [found for _, _, found in blocks(form.format(text))] == [text]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("---\nis_table: False\n---\n# A\nb", [("heading", "A"), ("text", "b")]),
        ('{"primary_language":"en","natural_text":"a\\n\\n\\u00e9"}', [("text", "a"), ("text", "é")]),
        ("```markdown\n- a\n2. b\n\n---\n```", [("list_item", "a"), ("list_item", "2. b")]),
        (r"**a** *b* [c](http://d) \$5 \hfill e", [("text", "a b c $5 e")]),
        ("|Rent|$500|$-|\n|Food|$(5)|$N/A|", [("table", "Rent¦$500¦$-¦Food¦$(5)¦$N/A")]),
        ("![A chart](a.png)\nb", [("picture", ""), ("text", "b")]),
        ("a\n$$\n- x\n| y\n$$\nb", [("text", "a"), ("formula", "$$ - x | y $$"), ("text", "b")]),
        (r"\[ x \]", [("formula", r"\[ x \]")]),
        (r"\[1\] Ames", [("text", "[1] Ames")]),
        ("| 5 $ | 6 $ |\n| $ | $7 |", [("table", "5 $¦6 $¦$¦$7")]),
        ("<fcel>a<ecel><nl><fcel>b<lcel><nl>", [("table", "a¦¦b")]),
        ("<p>if <math>a &lt; b</math></p>", [("text", "if $a < b$")]),
        ('<p>a<math display="block">x</math>b</p>', [("text", "a"), ("formula", "$$x$$"), ("text", "b")]),
        ("<ol><li>1. a</li><li><p>b</p></li></ol>", [("list_item", "1. a"), ("list_item", "2. b")]),
    ],
)
def test_markdown_and_html(text, expected):
    assert [(kind, found) for kind, _, found in blocks(text)] == expected


def test_a_tabular_is_a_table():
    caption, table = answer_of(
        r"""\begin{table}[h]\centering\caption{Costs}\label{t}
        \begin{tabular}{l|p{2cm}r}\toprule \multirow{2}{*}{\textbf{R\&D}} & \multicolumn{2}{c}{Year} \\
        \cmidrule(lr){2-3} & $a_{1}$ & \% \\[2pt] \midrule Tea & \$5 & $6 \\ \hline \end{tabular}\end{table}"""
    ).blocks
    assert caption.entries[0].text == "Costs"
    assert [(e.text, e.col, e.row_span, e.col_span, e.header) for e in table.entries] == [
        ("R&D", 0, 2, 1, True), ("Year", 1, 1, 2, True), ("$a_{1}$", 1, 1, 1, True), ("%", 2, 1, 1, True),
        ("Tea", 0, 1, 1, False), ("$5", 1, 1, 1, False), ("$6", 2, 1, 1, False),
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f'<div class="formula" {AT}><img/><div>$$x$$</div></div>', [("formula", BOX, "$$x$$")]),
        (f'<div class="image" {AT}><img {AT}/></div>', [("picture", BOX, "")]),
        (f'<div {AT} data-label="Page-Footer"><p>7</p></div>', [("furniture", BOX, "7")]),
        (f'<div {AT} data-label="Figure"><img alt="a > b"><table><td>9</table></div>', [("picture", BOX, "")]),
        (f"<div {AT}><p>a</p><img><p>b</p></div>", [("text", BOX, "a"), ("picture", None, ""), ("text", BOX, "b")]),
        (f"<p {AT}>a<p>b", [("text", BOX, "a"), ("text", None, "b")]),
    ],
)
def test_boxes_and_labels(text, expected):
    assert blocks(text) == expected


def test_dots_boxes_are_pixels():
    said = [("Title", "# A"), ("List-item", "* b\n* 😀"), ("Picture", ""), ("Table", "<table><td>c</table>")]
    text = json.dumps([{"bbox": [50, 400, 150, 800], "category": kind, "text": text} for kind, text in said])
    expected = [("heading", "A"), ("list_item", "b"), ("list_item", "😀"), ("picture", ""), ("table", "c")]
    assert blocks(text, dots) == [(kind, BOX, text) for kind, text in expected]
    assert answer_of(text[:-12], dots).unfinished


def test_a_deepseek_table_keeps_its_box_past_its_caption():
    ref = "<|ref|>{}<|/ref|><|det|>[{}]<|/det|>\n".format
    text = ref("table", "[0, 0, 999, 999]") + ref("table_caption", "[0, 0, 0, 0], [0, 0, 999, 0]")
    expected = [("text", Box(0, 0, 1, 0), "T"), ("table", Box(0, 0, 1, 1), "a")]
    assert blocks(text + "T\n\n<table><td>a</table>", DeepSeekParser) == expected


@pytest.mark.parametrize(
    ("make", "start"),
    [
        (dots, '[{"text": "'),
        *((MarkdownParser, start) for start in ("$$", r"a $\sum ", r"\begin{tabular}{l}", "$5 | ")),
    ],
)
def test_a_loop_is_seen_as_it_streams(make, start):
    assert "".join(e.text for e in make().push(start + "la " * 100) if isinstance(e, Text)).count("la") == 100


@pytest.mark.parametrize(
    ("start", "end"),
    [
        ("<head><title>a</title>", "</head>"), ("<style>a", "</style>"), ("<!-- a", "-->"), ('<img alt="a', '">'),
        ("---\na: b", "\n---\n"), ("![a", "](b)"), ('<div data-label="Diagram"><div>a</div>', "</div>"),
    ],
)  # fmt: skip
def test_asides(start, end):
    parser = MarkdownParser()
    assert not any(isinstance(event, Text) for event in parser.push(start))
    assert parser.is_aside
    parser.push(end)
    assert not parser.is_aside


PARTS = r"""<table> </table> <td> </div> <p> <math> </math> <li> <fcel> <!-- < > " $ $$ \( \[ \] \\ \ | & &#x &lt; { }
\begin{tabular}{l} \end{tabular} \multirow{2}{*} \label{ ![ ]( ) ** - # a 1 [{"text":" \ud83d
<|ref|> <|/ref|> <|/det|>"""
SOUP = st.lists(st.sampled_from([*PARTS.split(), "\n", " ", f"<div {AT}>", '<b id="']), max_size=30)


@pytest.mark.parametrize("make", [MarkdownParser, DeepSeekParser, dots])
@settings(max_examples=60)
@given(parts=SOUP)
def test_any_soup_parses_the_same_however_it_is_split(make, parts):
    blocks("".join(parts), make)
