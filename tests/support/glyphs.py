"""Pages on which a glyph's code, place or tag is not what a plain PDF writer would give it."""

import pymupdf

from tests.support.documents import Layout, draw, rendered_page


def blank():
    """A document and its one page, which has a line of plain text so that it is not taken for a scan."""
    document = draw(Layout(notes=["These are the figures of the fund for each month of the year so far"]))
    return document, document[0]


def words_of(document, folder):
    """The words under the line that `blank` writes."""
    return [word for word in rendered_page(document, folder).words if word.box.y0 > 150]


def lines_of(document, folder):
    lines = {}
    for word in words_of(document, folder):
        lines.setdefault(word.phrase, []).append(word.text)
    return [" ".join(line) for line in lines.values()]


def write(page, y, *runs, size=11):
    """Writes runs of text one after another. Each is a text in Helvetica, or a text and the name of its font."""
    x = 60
    for text, font in (run if isinstance(run, tuple) else (run, "helv") for run in runs):
        page.insert_text((x, y), text, fontname=font, fontsize=size)
        x += pymupdf.get_text_length(text, font, size)


def recode(document, font, codes):
    """Gives a font a table by which each character in `codes` is extracted as its value."""
    table, pairs = document.get_new_xref(), " ".join(f"<{ord(a):02x}> <{ord(b):04x}>" for a, b in codes.items())
    cmap = f"1 begincodespacerange <00> <ff> endcodespacerange {len(codes)} beginbfchar {pairs} endbfchar"
    document.update_object(table, "<<>>")
    document.update_stream(table, f"/CIDInit /ProcSet findresource begin begincmap {cmap} endcmap end".encode())
    xref = next(found[0] for found in document[0].get_fonts() if found[4] == font)
    document.xref_set_key(xref, "ToUnicode", f"{table} 0 R")


def tag_last(document, text):
    """Puts what was last drawn under an ActualText, as a browser does with a cluster of glyphs."""
    xref = document[0].get_contents()[-1]
    tag = f"/Span <</ActualText <FEFF{text.encode('utf-16-be').hex()}>>> BDC\n".encode()
    document.update_stream(xref, tag + document.xref_stream(xref) + b"\nEMC")
