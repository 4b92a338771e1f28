"""The kinds of file that are read, and those that are refused."""

import io
import zipfile

import numpy as np
import pillow_heif
import pymupdf
import pytest
from PIL import Image

from layout.errors import RefusedFile, RenderFailed
from tests.support.answers import merged, natively
from tests.support.documents import Layout, Table, draw, rendered_page, save
from workers.render import jobs
from workers.render.source import identify

NOTES = ["Received with thanks from the claimant", "Amount 1,234.50"]


def picture(*notes):
    pixmap = draw(Layout(notes=list(notes)))[0].get_pixmap(dpi=200, colorspace=pymupdf.csGRAY, clip=(0, 0, 612, 120))
    return Image.frombytes("L", (pixmap.width, pixmap.height), pixmap.samples)


def text_of(path, number=1):
    return " ".join(word.text for word in jobs.render(identify(path), number).words)


def refusal(path):
    with pytest.raises(RefusedFile) as refused:
        jobs.page_sizes(identify(path))
    return refused.value


def ink_in_alpha(image):
    return Image.merge("LA", [Image.new("L", image.size), image.point(lambda level: 255 - level)])


def exif(orientation):
    tags = Image.Exif()
    tags[274] = orientation
    return tags


KINDS = {
    "webp": lambda image, path: image.save(path, "WEBP"),
    "bmp": lambda image, path: image.save(path, "BMP"),
    "gif": lambda image, path: image.save(path, "GIF"),
    "jpeg 2000": lambda image, path: image.save(path, "JPEG2000"),
    "cmyk": lambda image, path: image.convert("CMYK").save(path, "JPEG", quality=90),
    "alpha": lambda image, path: ink_in_alpha(image).save(path, "PNG"),
    "16 bits": lambda image, path: Image.fromarray(np.asarray(image).astype(np.uint16) * 257).save(path, "PNG"),
    "12 of 16 bits": lambda image, path: Image.fromarray(np.asarray(image).astype(np.uint16) * 16).save(path, "TIFF"),
    "exif": lambda image, path: image.rotate(90, expand=True).save(path, "JPEG", exif=exif(6), quality=90),
    "heic": lambda image, path: pillow_heif.from_pillow(image.convert("RGB")).save(path, quality=80),
    "exif in a tiff": lambda image, path: image.rotate(90, expand=True).save(path, "TIFF", exif=exif(6)),
}


@pytest.mark.parametrize("kind", KINDS)
def test_an_image_is_known_by_its_bytes_and_read_as_a_viewer_shows_it(tmp_path, kind):
    image = picture(*NOTES)
    KINDS[kind](image, path := tmp_path / "scan.pdf")
    assert (jobs.page_sizes(identify(path)), text_of(path)) == ([image.size], " ".join(NOTES))


@pytest.fixture
def fax(tmp_path):
    first, second = (picture(note).point(lambda level: 255 * (level > 150)).convert("1") for note in NOTES)
    first.save(tmp_path / "fax.tif", save_all=True, append_images=[second], compression="group4")
    return tmp_path / "fax.tif"


def test_each_frame_of_a_tiff_is_a_page(fax):
    assert [text_of(fax, n + 1) for n in range(len(jobs.page_sizes(identify(fax))))] == NOTES


def test_a_fax_with_half_the_lines_is_stretched(tmp_path):
    image = picture(*NOTES)
    image.resize((image.width, image.height // 2)).save(tmp_path / "fax.tif", dpi=(204, 98))
    rendered = jobs.render(identify(tmp_path / "fax.tif"), 1)
    assert rendered.box.height / rendered.box.width == pytest.approx(image.height / image.width, rel=0.06)
    assert rendered.frame.height == image.height // 2


@pytest.mark.parametrize("share", [0.3, 0.6, 0.9])
@pytest.mark.parametrize("kind", ["pdf", "png", "jpeg", "tiff"])
def test_a_file_that_is_cut_off_is_refused(tmp_path, fax, kind, share):
    data = io.BytesIO()
    if kind == "pdf":
        draw(Layout(notes=NOTES), draw(Layout(notes=NOTES * 9))).save(data)
    elif kind == "tiff":
        data.write(fax.read_bytes())
    else:
        picture(*NOTES).save(data, kind)
    whole = data.getvalue().partition(b"\nxref")[0]
    (tmp_path / "cut").write_bytes(whole[: int(share * len(whole))])
    assert "cut off" in refusal(tmp_path / "cut").detail


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data.replace(b"\n", b"\n% moved\n", 1),
        lambda data: data + bytes(5000),
        lambda data: data.partition(b"\nxref")[0],
        lambda data: data.partition(b"startxref")[0],
    ],
)
def test_a_pdf_that_has_lost_only_its_index_is_repaired(tmp_path, damage):
    (path := tmp_path / "page.pdf").write_bytes(damage(draw(Layout(notes=NOTES)).tobytes()))
    assert (len(jobs.page_sizes(identify(path))), text_of(path)) == (1, " ".join(NOTES))


def test_dynamic_xfa_is_refused_by_name(tmp_path):
    document = draw(Layout(notes=["Please wait..."]))
    document.xref_set_key(document.pdf_catalog(), "AcroForm", "<</Fields[]/XFA[(template)(x)]>>")
    document.xref_set_key(document.pdf_catalog(), "NeedsRendering", "true")
    refused = refusal(save(document, tmp_path / "form.pdf"))
    assert (refused.code, "XFA" in refused.detail) == ("xfa_dynamic", True)


def test_a_zip_is_refused_by_name_though_it_holds_a_pdf_as_it_is(tmp_path):
    with zipfile.ZipFile(tmp_path / "letter.pdf", "w") as archive:
        archive.writestr("a", "%PDF-1.7")
    assert "zip" in refusal(tmp_path / "letter.pdf").detail


def test_an_image_past_the_limit_is_refused_by_its_header(tmp_path):
    Image.new("1", (13_000, 13_000)).save(tmp_path / "vast.png")
    (tmp_path / "vast.png").write_bytes((tmp_path / "vast.png").read_bytes()[:200])
    assert refusal(tmp_path / "vast.png").code == "image_too_large"


@pytest.mark.parametrize(
    "text",
    [
        "يتم دفع 30 دينار يوم صدور عقد بيع",
        "התשלום יבוצע תוך 30 ימים אל Acme Trading בלבד",
        "Оплата в сроке не позднее срока, сумма равна авансу",
        "高速公路服务区用地指标",
        "The ofﬁce ﬁles its ﬂight receipts",
    ],
)
def test_a_text_layer_comes_out_in_reading_order_in_any_script(tmp_path, text):
    document = draw(Layout())
    document[0].insert_htmlbox((60, 80, 560, 110), f'<p dir="{"rtl" if "א" <= text[0] <= "ي" else "ltr"}">{text}</p>')
    document.subset_fonts()
    (element,) = natively(save(document, tmp_path / "page.pdf")).pages[0].elements
    assert (element.text, element.source) == (text.replace("ﬁ", "fi").replace("ﬂ", "fl"), "text_layer")


def test_one_garbled_font_gives_way_to_ocr_and_the_others_are_kept(tmp_path):
    document = draw(Layout(notes=NOTES))
    document[0].insert_text((50, 120), "Total payable today", fontname="tiro")
    table = document.get_new_xref()
    document.update_object(table, "<<>>")
    shifted = "1 begincodespacerange <00> <ff> endcodespacerange 1 beginbfrange <41> <7a> <0046> endbfrange"
    document.update_stream(table, f"/CIDInit /ProcSet findresource begin begincmap {shifted} endcmap end".encode())
    font = next(font[0] for font in document[0].get_fonts() if font[4] == "tiro")
    document.xref_set_key(font, "ToUnicode", f"{table} 0 R")
    words = rendered_page(document, tmp_path).words
    assert "Total" not in pymupdf.open(tmp_path / "page.pdf")[0].get_text()
    assert [word.text for word in words if word.source == "ocr"] == ["Total", "payable", "today"]
    assert " ".join(word.text for word in words if word.source == "text_layer") == " ".join(NOTES)


@pytest.mark.parametrize("hidden", ["invisible", "under the scan"])
def test_someones_ocr_is_not_taken_for_the_pages_own_text(tmp_path, hidden):
    document = draw(Layout())
    for line, note in enumerate(NOTES):
        mode = 3 if hidden == "invisible" else 0
        document[0].insert_text((50, 40 + 26 * line), note.replace("4", "9"), fontsize=10, render_mode=mode)
    document[0].insert_image(document[0].rect, pixmap=draw(Layout(notes=NOTES))[0].get_pixmap(dpi=200))
    assert text_of(save(document, tmp_path / "page.pdf")) == " ".join(NOTES)


def as_scan(document):
    scanned = draw(Layout())
    scanned[0].insert_image(scanned[0].rect, stream=document[0].get_pixmap(dpi=200).tobytes("jpg"))
    return scanned


def test_a_headline_on_a_scan_is_not_lost_for_its_size(tmp_path):
    document = draw(Layout(notes=NOTES * 3))
    document[0].insert_text((50, 400), "SOLD 4826", fontsize=80)
    page = natively(save(as_scan(document), tmp_path / "page.pdf")).pages[0]
    assert page.unread or any("4826" in (element.text or "") for element in page.elements)


def test_a_page_that_cannot_be_decoded_is_not_taken_for_a_blank_one(tmp_path):
    document = as_scan(draw(Layout(notes=NOTES)))
    document.update_stream(image := document[0].get_images()[0][0], b"no picture", compress=False)
    document.xref_set_key(image, "Filter", "/DCTDecode")
    with pytest.raises(RenderFailed) as failure:
        text_of(save(document, tmp_path / "page.pdf"))
    document[0].insert_text((50, 400), "Received", color=(1, 0.6, 0.6))
    page = natively(save(document, tmp_path / "stamped.pdf")).pages[0]
    assert (failure.value.code, page.status, page.unread[0].reason) == ("page_damaged", "partial", "page_damaged")


def test_lines_that_ocr_cannot_read_are_not_excused_as_a_picture(tmp_path):
    document = draw(Layout())
    document[0].insert_htmlbox((60, 80, 560, 400), "يتم الدفع خلال ثلاثين يوما من تاريخ استلام الفاتورة " * 12)
    assert merged(rendered_page(as_scan(document), tmp_path), '<img data-bbox="80 90 930 300">').page.unread


def test_an_update_that_is_cut_off_does_not_pass_for_the_earlier_version(tmp_path):
    path = save(draw(Layout(notes=NOTES)), tmp_path / "page.pdf")
    earlier = path.stat().st_size
    draw(Layout(notes=NOTES), pymupdf.open(path)).saveIncr()
    assert len(jobs.page_sizes(identify(path))) == 2
    path.write_bytes(path.read_bytes()[: earlier + 200])
    assert "cut off" in refusal(path).detail


def test_boxes_that_share_a_field_each_show_their_own_state(tmp_path):
    document = draw(Layout(notes=NOTES))
    for x, name in ((50, "Yes"), (150, "No")):
        widget = pymupdf.Widget()
        widget.rect, widget.field_type = pymupdf.Rect(x, 100, x + 12, 112), pymupdf.mupdf.PDF_WIDGET_TYPE_CHECKBOX
        widget.field_name, widget.field_value = name, True
        box = document[0].add_widget(widget).xref
        document[0].draw_line((x, 110), (x + 10, 102))
        document[0].insert_text((x + 18, 110), name)
    document.xref_set_key(box, "AS", "/Off")
    assert text_of(save(document, tmp_path / "page.pdf")).count("☒") == 1


def test_a_scan_placed_at_72_dpi_is_not_enlarged(tmp_path):
    pixmap = draw(Layout(notes=["Total" + " ." * 80] * 9))[0].get_pixmap(dpi=300)
    Image.frombytes("RGB", (pixmap.width, pixmap.height), pixmap.samples).save(tmp_path / "scan.pdf")
    assert jobs.page_image(identify(tmp_path / "scan.pdf"), 1).shape[1] == pytest.approx(pixmap.width, abs=2)


def test_white_writing_on_nothing_is_read(tmp_path):
    image = picture(*NOTES)
    Image.merge("LA", [Image.new("L", image.size, 255), ink_in_alpha(image).getchannel("A")]).save(tmp_path / "a.png")
    assert text_of(tmp_path / "a.png") == " ".join(NOTES)


def test_tables_whose_headers_differ_in_a_letter_stay_apart(tmp_path):
    document = None
    for name in "AB":
        document = draw(
            Layout([Table("", [["Holder", f"Class {name} shares"], ["Ames", "10"], ["Bell", "20"]])]), document
        )
    assert len(natively(save(document, tmp_path / "page.pdf")).tables) == 2


def test_a_file_that_replaces_another_does_not_get_its_bookmarks(tmp_path):
    for title in ("Assets", "Debts"):
        document = pymupdf.open()
        document.new_page()
        document.set_toc([[1, title, 1]])
        document.save(tmp_path / "report.pdf")
        assert jobs.render(identify(tmp_path / "report.pdf"), 1).frame.bookmarks == ((1, title),)
