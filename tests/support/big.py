"""A long statement's pages as they are stored, made with no rendering."""

import io
import random
from datetime import date, timedelta

from layout.result import EngineInfo, File
from layout.storage.packed import pack
from layout.storage.stored import pack_result, to_zip
from workers.jobs import names
from workers.jobs.exports import PackedPages
from workers.store.tables import JobRow

HEADER = ["Date", "Reference", "Payee", "Debit", "Credit", "Balance"]


def statement(count, stitch=True):
    engine = EngineInfo(kind="native", model=None, version="0", options={})
    return PackedPages(File(name="big.pdf", sha256="0" * 64, page_count=count), engine, [*_pages(count)], stitch, None)


def _pages(count):
    chance, cents = random.Random(1), 50_000_000
    for number in range(1, count + 1):
        rows = [HEADER]
        for n in range(50 * number, 50 * number + 50):
            amount = chance.randrange(100, 400_000) * chance.choice((1, -1))
            cents += amount
            sides = [f"{abs(amount) / 100:,.2f}" * is_used for is_used in (amount < 0, amount > 0)]
            day = (date(2010, 1, 1) + timedelta(n // 10)).isoformat()
            rows.append([day, f"TX-{n}", chance.choice(["Rent", "Fuel", "Wages"]), *sides, f"{cents / 100:,.2f}"])
        cells = [
            {"row": r, "col": c, "text": text, "page": number, "source": "text_layer", "check": "confirmed",
             "bbox": (50 + 85 * c, 50 + 13.5 * r, 130 + 85 * c, 62 + 13.5 * r)}
            for r, row in enumerate(rows) for c, text in enumerate(row)
        ]  # fmt: skip
        box = (50, 50, 560, 740)
        table = {"id": "t1", "regions": [{"page": number, "bbox": box}], "title": None, "n_rows": 51, "n_cols": 6,
                 "header_rows": 1, "needs_review": False, "rows": rows, "cells": cells}  # fmt: skip
        page = {"number": number, "width": 612, "height": 792, "unit": "pt", "status": "clean", "coverage": 1,
                "elements": [{"kind": "table", "bbox": box, "table_id": "t1"}]}  # fmt: skip
        yield pack({"page": page, "tables": [table]})


def encoded(result):
    return io.BytesIO(to_zip(pack_result(result)))


def stored_job(store, content, name="big.pdf", batch_id=None):
    id = names.new_id("job")
    job = JobRow(id=id, owner="local", name=name, sha256="0" * 64, options={}, kind="pdf", state="done", base_url="",
              created_at=0, batch_id=batch_id, result_key=names.result(id, 0))  # fmt: skip
    store.files.put(job.result_key, content)
    with store.database.write() as session:
        session.add(job)
    return job
