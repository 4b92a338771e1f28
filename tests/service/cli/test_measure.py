import json
import subprocess

import pytest

from layout.structure.report.scores import ExpectedAmount, score
from tests.support.answers import natively
from tests.support.running import WHITEOUT, environment
from workers.render import jobs


@pytest.fixture(scope="module")
def form(tmp_path_factory):
    amounts = jobs.write_synthetic_form(path := tmp_path_factory.mktemp("form") / "form.pdf", 1, False)
    return natively(path), amounts


def test_a_right_reading_of_a_made_form_scores_in_full(form):
    found = score([form], 2)
    assert (found.found, found.in_place, found.invented, found.duplicated) == (len(form[1]), len(form[1]), 0, 0)


def test_a_wrong_reading_is_counted_by_its_fault(form):
    result, amounts = form
    result = result.model_copy(update={"review": result.review.model_copy(update={"needed": False})})
    found = score(
        [(result, [ExpectedAmount("1.11", "Nothing", None), amounts[1]._replace(label="Elsewhere"), *amounts[2:]])], 2
    )
    assert (found.lost_on_whole_pages, found.invented, found.found - found.in_place) == (1, 1, 1)


def test_measure_reports_a_models_loops_and_what_each_strategy_read(serve, form, tmp_path):
    text = "".join(f"<p>{amount.text}</p>" for amount in form[1])
    server = serve(lambda call: text if call.number else "<table><tr>" + "<td></td>" * 900)
    command = [WHITEOUT, "measure", "--forms", "1", "--vlm-url", server.url, "--json", "-o", tmp_path]
    found = json.loads(subprocess.run(command, env=environment(), capture_output=True, check=True).stdout)
    assert (found["looped"], found["statuses"], found["found"]) == (1, {"partial": 1}, len(form[1]))
    assert found["strategies"]["page"]["pages_read"] == 0 < found["strategies"]["mask"]["pages_read"]
    assert 0 < found["wasted_worst"] <= 300
    assert sorted(path.name for path in tmp_path.iterdir()) == ["form-1.json", "form-1.pdf"]
