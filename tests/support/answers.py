"""A page's result from ready answers, or from none."""

from functools import partial

from layout.answers.dialects.answer import Answer
from layout.answers.dialects.markdown import MarkdownParser
from layout.answers.images.pieces import full_page_piece
from layout.answers.matching.ledger import Ledger
from layout.answers.matching.recording import record_answer
from layout.result import EngineInfo, File
from layout.structure.assemble import assemble
from layout.structure.report.page import page_result
from workers.engines.native import NoModel
from workers.engines.profiles import PROFILES
from workers.recovery.loop import read_page
from workers.recovery.reader import Reader
from workers.render import jobs
from workers.render.source import identify


def ledger_of(rendered, *texts, corrects=False):
    ledger = Ledger(rendered, corrects)
    for text in texts:
        answer, parser = Answer(), MarkdownParser()
        for event in parser.push(text) + parser.finish():
            answer.add(event)
        record_answer(ledger, answer.blocks, full_page_piece(rendered.image, ledger.open))
    return ledger


def merged(rendered, *texts, corrects=False):
    return page_result(ledger_of(rendered, *texts, corrects=corrects), 1, [], "not_read")


def natively(path, stitch=True):
    """A whole file in native mode, in this process."""
    source, parts = identify(path), []
    for number in range(1, len(jobs.page_sizes(source)) + 1):
        find_zones = partial(jobs.find_zones, source, number)
        reader = Reader(NoModel(), PROFILES["qwen"], mode="native", model_only=False, find_zones=find_zones)
        parts.append(read_page(jobs.render(source, number), number, reader))
    file = File(name=path.name, sha256=source.sha256, page_count=len(parts))
    return assemble(file, EngineInfo(kind="native", model=None, version="0", options={}), parts, stitch)


def prose_of(result):
    return [element.text for page in result.pages for element in page.elements if element.text]
