"""The labels that the table networks are fitted on."""

import json
import lzma
from pathlib import Path

from benchmarks.corpus import is_set_aside

LABELS = Path(__file__).parents[2] / "benchmarks/fitting/labels.jsonl.xz"
SPLIT_BY_NAME = ("business/", "reports/", "papers/", "icdar2013/", "dpbench/")


def test_no_page_that_is_set_aside_is_fitted_on():
    sources = [json.loads(line)["source"] for line in lzma.decompress(LABELS.read_bytes()).splitlines()]
    checked = [Path(source) for source in sources if source.startswith(SPLIT_BY_NAME)]
    assert len(checked) > 200
    assert not list(filter(is_set_aside, checked))
