"""Each odd file and each form of the corpus against what its SOURCES.tsv says: a line for each.

python -m benchmarks.oddities CORPUS OUT [--rest URL] [options of whiteout parse]

It reads in native mode unless told otherwise. With --rest, the files go to a running service.
Results that are already in OUT are not made again.
"""

import argparse
import csv
import json
import subprocess
import sys
import unicodedata
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx

Result = dict[str, Any]


@dataclass
class Wanted:
    """Texts anywhere on the pages, table shapes as (rows, columns), and runs of cells in one row."""

    texts: tuple[str, ...] = ()
    shapes: tuple[tuple[int | None, int], ...] = ()
    rows: tuple[tuple[str, ...], ...] = ()
    never: tuple[str, ...] = ()
    no_table: bool = False
    password: str | None = None
    refusal: str | None = None


FUEL = Wanted(("Simulated fuel savings",), ((7, 7),), (("4171_1", "0.07", "173.9", "58.1%", "1.6%", "2.1%", "0.5%"),))
INVOICE = Wanted(
    ("INV-100", "$610.00", "Consulting Services", "Printing Fee"), ((4, 8),), (("B456", "Document Fee", "3", ""),)
)
STATEMENT = Wanted(("Project Statement", "Wingtip Toys", "Leadership Training", "$10,686.25"), ((5, 5),))
F8949 = Wanted(
    ("Jane Q. Example", "100 sh. Zephyr Co.", "906.25", "25 sh. Quokka Inc.", "(200.00)", "55.10", "☒ (B)"),
    ((14, 8),), (("7 sh. Marmot Ltd.", "", ""),), never=("☒ (A)", "☒ (C)"),
)  # fmt: skip
NOTICES = Wanted(("Boeing Company", "Abbott Vascular"), ((123, 7),))
DD1614 = Wanted(("Doe, John, M.", "Equipment Specialist", "Tobyhanna Army Depot", "24,069.15"), ((5, 3),))
WANTED = {
    "rotate90_upright": Wanted(
        ("Adjusted Baseline by Category", "Defense", "7,215"), ((None, 15),), (("699", "709", "700"),), ("\ufffd",)
    ),
    "rotate90_sideways": Wanted(
        ("NICS Firearm Background Checks", "November - 2015"),
        ((58, 25),),
        (("Alabama", "18,870"), ("Wyoming",), ("Totals",)),
    ),
    "rotate180_sideways": Wanted(
        ("Current use of contraception", "1,363"), ((None, 17),), (("Scheduled caste", "74.8", "55.8"),)
    ),
    "rotate270_drawing": Wanted(("Gland sizes / torque",), ((7, 3),), (("M20x1.5",), ("M63x1.5",))),
    "sideways_text": Wanted(
        ("STATE WISE COVERAGE PARTICULARS",), ((13, 10),), (("Kerala", "5738"), ("Pooled", "38742"))
    ),
    "cropbox_offset": Wanted(
        ("DECADAL GROWTH RATE",), ((None, 7),), (("Andaman and Nicobar Islands", "105.19"), ("ALL INDIA",))
    ),
    "password_user_rc4": Wanted(
        ("Public Health Outlay",), ((None, 8),), (("Andhra Pradesh", "47,824,589"),), password="userpass"
    ),
    "password_user_aes256": Wanted(("pdf encryption test",), no_table=True, password="foo"),
    "password_owner_only": FUEL,
    "xref_stale_offsets": Wanted(("INV-100", "$610.00"), rows=(("Test for 23 fields",),)),
    "xref_trailing_padding": Wanted(("Hello World",), no_table=True),
    "huge_page": INVOICE,
    "tall_page": Wanted((), ((338, 7),), (("Maxim Integrated Product",), ("Brinderson, L.P.",))),
    "multipage_header_once": NOTICES,
    "multipage_header_repeated": Wanted((), ((25, 11),), (("Japan Motors Trading Company Limited",),)),
    "scan_cmyk": STATEMENT,
    "scan_jbig2_ocr_layer": Wanted(
        ("Chambers County", "WALLISVILLE", "11/18/16"), rows=(("589",),), never=("VDT", "ll/18")
    ),
    "scan_ccitt_ocr_layer": Wanted(("International Council of Containership Operators",), no_table=True),
    "scan_jpx_ocr_layer": Wanted(("THE SIEGE OF VICKSBURG", "Richmond"), never=("Eichmond",), no_table=True),
    "acroform_filled_ticked": F8949,
    "acroform_filled_sf424": Wanted(("U.S. Department of Interior, Fish and Wildlife Service",)),
    "scan_sideways_ccitt": F8949,
    "scan_skewed": DD1614,
    "cjk_chinese": Wanted(("高速公路",), ((8, 5), (11, 8), (2, 3)), (("1.7333", "0.8667", "0.5333"),)),
    "rtl_arabic": Wanted(("1234", "Jeremy"), ((5, 2),), (("اسمي سلطان",),)),
    "rtl_hebrew": Wanted(("תוצר מקומי גולמי",), ((None, 7),), (("2014", "2013", "2012", "2011", "2010", "2009"),)),
    "garbled_tounicode": FUEL,
    "text_as_outlines": Wanted(("Sample Vector PDF for Testing",), no_table=True),
    "xfa_dynamic": Wanted(refusal="XFA"),
    "blank_page": Wanted(no_table=True),
    "page_number_only": Wanted(("13",), no_table=True),
    "multipage_g4": NOTICES,
    "exif_rotated": INVOICE,
    "alpha_transparent": FUEL,
    "irs_f8949_blank": Wanted(("Sales and Other Dispositions of Capital Assets",), ((14, 8), (14, 8))),
    "irs_f1040sb_blank": Wanted(("Interest and Ordinary Dividends",)),
    "irs_f1040sd_blank": Wanted(("Capital Gains and Losses", "Proceeds")),
    "irs_f1040se_blank": Wanted(("Supplemental Income and Loss", "Rents received")),
    "irs_f8889_blank": Wanted(("Health Savings Accounts (HSAs)",), never=("....",)),
    "irs_f8995_blank": Wanted(("Qualified Business Income Deduction",), rows=(("iii", "", "", ""),)),
    "irs_f8962_blank": Wanted(("Premium Tax Credit", "Annual Totals", "January", "December")),
    "irs_f2441_blank": Wanted(("Child and Dependent Care Expenses",), never=("☒",)),
    "irs_f2441_providers_blank": Wanted(("Form 2441 Additional Care Providers",), ((16, 5),)),
    "irs_f2441_diligence_blank": Wanted(("Form 2441 Due Diligence Statement",), ((26, 2),)),  # 12 are on page 2
    "irs_f8862_statement_blank": Wanted(("Additional statement for Form 8862",), ((21, 5),)),
    "ics_309_blank": Wanted(("COMMUNICATIONS LOG",), ((33, 6),)),
    "ics_cpod_commodities_blank": Wanted(("CPOD Commodities Update Form", "Item 1", "Item 8", "choose one")),
    "ics_deoc9_blank": Wanted(("DEOC-9 ALLIED HEALTH STATUS REPORT SHORT FORM",)),
    "dod_dd1614_blank": Wanted(("DD FORM 1614, MAY 2003", "0.00"), ((5, 3),), never=("☒",)),
    "dod_shipment_summary_blank": Wanted(("SHIPMENT SUMMARY WORKSHEET", "NA (SIT Only)")),
    "dod_weight_estimate_blank": Wanted(("LIVING & FAMILY ROOMS",), ((None, 8),)),
    "dod_dd1614_filled": DD1614,
    "invoice_contoso": Wanted(INVOICE.texts, ((2, 6), (4, 8)), (("", "PO-3333", "", "", "", ""), *INVOICE.rows)),
    "invoice_project_statement": STATEMENT,
    "claim_empty_tables": Wanted(("No results", "0085648100305"), ((5, 9),)),
}


def plain(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).split()).casefold()


def faults(result: Result, wanted: Wanted, pages: int) -> list[str]:
    if "refused" in result or wanted.refusal:
        said = result.get("refused", "not refused")
        return [] if wanted.refusal and wanted.refusal in said else [said]
    rows = [[plain(text) for text in row] for table in result["tables"] for row in table["rows"]]
    prose = [element["text"] or "" for page in result["pages"] for element in page["elements"]]
    whole = plain("".join(prose)) + "".join(map("".join, rows))
    found = [f"no {text!r}" for text in wanted.texts if plain(text) not in whole]
    found += [f"has {text!r}" for text in wanted.never if plain(text) in whole]
    for run in ([plain(text) for text in run] for run in wanted.rows):
        found += [] if any(row[n : n + len(run)] == run for row in rows for n in range(len(row))) else [f"no row {run}"]
    shapes = [(table["n_rows"], table["n_cols"]) for table in result["tables"]]
    for height, width in wanted.shapes:
        if match := next((shape for shape in shapes if shape == (height or shape[0], width)), None):
            shapes.remove(match)
        else:
            found.append(f"no table of {height or 'any'} by {width} in {shapes}")
    found += ["has a table"] * (wanted.no_table and bool(result["tables"]))
    return (
        found + [f"not {pages} pages"] * (len(result["pages"]) != pages) + ["failed"] * (result["status"] == "failed")
    )


def by_command(paths: list[Path], out: Path, options: list[str]) -> None:
    command = [Path(sys.executable).with_name("whiteout"), "parse", *paths, "-o", out, *options]
    told = subprocess.run(command, capture_output=True, text=True).stderr.splitlines()
    for path in paths:
        if not (result := out / f"{path.stem}.json").exists():
            result.write_text(json.dumps({"refused": next((line for line in told if path.name in line), "no result")}))


def by_rest(paths: list[Path], out: Path, options: list[str], url: str) -> None:
    fields = {name[2:].replace("-", "_"): value for name, value in zip(options[::2], options[1::2], strict=True)}
    with httpx.Client(base_url=url, timeout=None) as client:
        sent = [client.post("/v1/jobs", data=fields, files={"file": (p.name, p.read_bytes())}).json() for p in paths]
        for path, job in zip(paths, sent, strict=True):
            if "id" in job:
                client.get(f"/v1/jobs/{job['id']}/events")  # ends when the job does
                job = client.get(f"/v1/jobs/{job['id']}/result").json()
            (out / f"{path.stem}.json").write_text(json.dumps(job if "pages" in job else {"refused": job["detail"]}))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--rest")
    args, options = parser.parse_known_args()
    args.out.mkdir(parents=True, exist_ok=True)
    pages = {}
    for folder in (args.corpus / "oddities", args.corpus / "forms"):
        for row in csv.DictReader((folder / "SOURCES.tsv").read_text("utf-8").splitlines(), delimiter="\t"):
            pages[folder / row["file"]] = int(row["note"].split()[0])
    todo = [path for path in pages if not (args.out / f"{path.stem}.json").exists()]
    for password in {WANTED[path.stem].password for path in todo}:
        paths = [path for path in todo if WANTED[path.stem].password == password]
        flags = ["--mode", "native", *options, *(["--password", password] if password else [])]
        by_rest(paths, args.out, flags, args.rest) if args.rest else by_command(paths, args.out, flags)
    failed = 0
    for path, count in pages.items():
        result = json.loads((args.out / f"{path.stem}.json").read_bytes())
        found = faults(result, WANTED[path.stem], count)
        print(f"{path.name:34} {result.get('status', 'refused'):10} {'; '.join(found) or 'holds'}")
        failed += bool(found)
    print(f"{len(pages) - failed} of {len(pages)} hold")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
