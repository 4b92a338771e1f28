"""What `whiteout doctor` learns of a model from one image."""

import pytest

from service.cli.doctor import doctor
from tests.support.model_server import MODEL, Delta, Refuse
from workers.engines.probe import HEADING, TABLE

ROWS = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in TABLE)
READ = f'<h2 data-bbox="80 140 550 250">{HEADING}</h2><table data-bbox="80 350 900 790">{ROWS}</table>'


@pytest.fixture
def report(serve, capsys, tmp_path):
    def run(model, pages=None):
        server = serve(model, pages=pages)
        doctor({"vlm_url": server.url, "data_dir": tmp_path})
        assert server.calls[0].image.getextrema()[0] == 0  # it has ink
        return capsys.readouterr().out.splitlines()[0]

    return run


def test_it_tells_what_a_good_server_gave(report):
    def model(call):
        if "frequency_penalty" in call.body:
            raise Refuse(400, 'Unknown name "frequency_penalty"')
        return [Delta(reasoning="Hm"), READ]

    line = report(model, {"/v1/models": {"data": [{"id": MODEL, "max_model_len": 12288}]}})
    assert "Profile qwen, 11 of 11 words, a table, boxes, reasons first, context 12,288 tokens" in line
    assert "tokens a second. Fields that it refuses, now left out: frequency_penalty." in line


def test_it_warns_of_a_model_that_reasons_and_of_no_other(report):
    def always_thinking(call):
        return [Delta(reasoning=READ)] if "reasoning_effort" in call.body else [Delta(reasoning="Hm"), READ]

    line = report(always_thinking)
    assert "11 of 11 words" in line
    assert "Warning: the model reasons before it answers" in line
    assert "Warning" not in report(lambda call: READ)


def test_it_fails_a_server_that_drops_doctags(report):
    line = report(lambda call: "<loc_53><loc_214><loc_89><loc_243>Item")
    assert line.startswith("FAILED  model")
    assert "Start llama.cpp with --special." in line


def test_the_context_must_hold_the_profiles_longest_answer(report):
    line = report(lambda call: READ, {"/v1/models": {"data": [{"id": "chandra", "max_model_len": 12288}]}})
    assert "Give it 14,432 tokens or more" in line


@pytest.mark.parametrize(
    "pages",
    [
        {"/api/ps": {"models": [{"name": MODEL, "context_length": 4096}]}},
        {"/props": {"default_generation_settings": {"n_ctx": 4096}}},
    ],
)
def test_it_warns_of_a_small_context_and_of_words_that_did_not_come_back(report, pages):
    line = report(lambda call: "I see no image.", pages)
    assert "0 of 11 words, no table, no boxes, context 4,096 tokens" in line
    assert line.count("Warning") == 2
