"""`whiteout doctor`: try each part with the settings in force, and say how to mend what fails."""

import threading
from collections.abc import Callable
from contextlib import closing, suppress
from typing import Any

from sqlalchemy import select

from layout.errors import WhiteoutError
from service.cli.exits import FAILURE
from service.cli.terminal import plain
from workers.config.ocr_languages import USUAL_LANGUAGES, install_advice, installed_languages
from workers.config.options import Options
from workers.config.service_settings import ServiceSettings
from workers.config.settings import load
from workers.engines.choose import EMBEDDED_MODEL, check_installed, has_model, is_model_asked_for, open_server
from workers.engines.probe import WORDS, probe
from workers.engines.server import ServerEngine
from workers.extraction.choose import check_constrained, open_model
from workers.jobs import names
from workers.jobs.lifecycle import NOT_FETCHED
from workers.monitoring import readiness
from workers.queue.ping import ping
from workers.recovery.reader import reader_for
from workers.render.convert.libreoffice import INSTALL_ADVICE, find_program
from workers.store.database import Database
from workers.store.migrate import is_behind, migrate
from workers.store.store import open_database, open_files, webhook_secret
from workers.store.tables import JobRow

MODEL_SECONDS = 60
IMAGE_TOKENS = 2048  # about what a page takes of the context, before its answer
ADVICE = {
    "broker_unavailable": "Start Redis, or correct WHITEOUT_BROKER_URL. Unset it to use the embedded broker.",
    "database_unavailable": "Start it, or correct WHITEOUT_DATABASE_URL. The database must exist; its tables need not.",
    "storage_unavailable": "Check WHITEOUT_STORAGE_URL and WHITEOUT_DATA_DIR. A bucket must exist, with AWS_* keys.",
    "model_error": "Read the model server's log, and restart it.",
    "model_refused": "The model must be one that reads images: check WHITEOUT_MODEL.",
}


def doctor(flags: dict[str, Any]) -> int:
    settings = load(ServiceSettings, flags)
    checks: dict[str, Callable[[ServiceSettings], str]] = {
        "model": _model, "broker": ping, "database": _database, "storage": _storage, "ocr": _ocr,
        "office": _office,
    }  # fmt: skip
    checks |= {"schema": _schema_model} if settings.schema_url or settings.schema_model else {}
    healthy = True
    for name, check in checks.items():
        try:
            verdict = f"ok      {name:<9} {check(settings)}"
        except WhiteoutError as error:
            verdict, healthy = f"FAILED  {name:<9} {error} {ADVICE.get(error.code, '')}", False
        print(plain(verdict.strip()), flush=True)
    return 0 if healthy else FAILURE


def show_secret(flags: dict[str, Any]) -> int:
    settings = load(ServiceSettings, flags)
    with closing(open_database(settings)) as database:
        if not settings.webhook_secret:
            migrate(database)
        print(webhook_secret(settings, database))
    return 0


def _model(settings: ServiceSettings) -> str:
    if not has_model(settings):
        return "none: pages are read in native mode. Set WHITEOUT_VLM_URL to use a model server."
    if settings.is_embedded:
        check_installed()
        when = "" if is_model_asked_for(settings) else ", for calls that ask for a model; the default mode is native"
        return f"embedded: {settings.model or EMBEDDED_MODEL}, on the CPU{when}. Set WHITEOUT_VLM_URL to use a server."
    urls, models, reports = settings.vlm_url.split(","), set(), []
    for url in urls:  # one by one, since together a good one hides the rest
        with closing(open_server(settings.model_copy(update={"vlm_url": url}))) as engine:
            reports.append(_tried(engine, settings))
            models.add(engine.model)
    if len(models) > 1:
        raise WhiteoutError("models_differ", f"The servers have {' and '.join(sorted(models))}. Serve one on all.")
    if len(urls) == 1:
        return f"{models.pop()} read an image. {reports[0]}"
    each = " ".join(f"Server {number}: {report}" for number, report in enumerate(reports, 1))
    return f"{models.pop()} read an image on each of {len(urls)} servers. {each}"


def _tried(engine: ServerEngine, settings: ServiceSettings) -> str:
    """What one small page shows of a server and its model."""
    profile = reader_for(engine, settings, Options(), threading.Event()).profile
    found = probe(engine, profile, MODEL_SECONDS)
    context, refused = engine.context_length(), engine.refused_fields()
    facts = [
        f"Profile {profile.dialect}",
        f"{found.words} of {len(WORDS)} words",
        "a table" if found.has_table else "no table",
        "boxes" if found.has_boxes else "no boxes",
        *(["reasons first"] if found.reasons else []),
        f"context {context:,} tokens" if context else "context not told",
        f"{found.tokens_a_second:,.0f} tokens a second",
    ]
    report = f"{', '.join(facts)}."
    if refused:
        report += f" Fields that it refuses, now left out: {', '.join(refused)}."
    if 2 * found.words < len(WORDS):
        report += " Warning: most words did not come back. Check WHITEOUT_MODEL and WHITEOUT_DIALECT."
    if found.reasons:
        report += (
            " Warning: the model reasons before it answers, which takes a page's tokens and seconds."
            " Use an Instruct model, such as qwen3-vl:8b-instruct on Ollama."
        )
    if context and context < (needed := IMAGE_TOKENS + profile.max_tokens):
        report += (
            f" Warning: the context is too small for a dense page. Give it {needed:,} tokens or more"
            " (OLLAMA_CONTEXT_LENGTH, vLLM's --max-model-len, llama.cpp's --ctx-size)."
        )
    return report


def _ocr(settings: ServiceSettings) -> str:
    installed = installed_languages()
    missing = [code for code in USUAL_LANGUAGES if code not in installed]
    report = f"Latin, Chinese and Japanese script. With Tesseract: {', '.join(installed) or 'none'}."
    return f"{report} Others are optional. {install_advice(missing)}" if missing else report


def _office(settings: ServiceSettings) -> str:
    if not (program := find_program()):
        return f"none: Word, Excel and PowerPoint files need LibreOffice, which is optional. {INSTALL_ADVICE}"
    return f"Word, Excel and PowerPoint files are read with {program}"


def _schema_model(settings: ServiceSettings) -> str:
    with closing(open_model(settings)) as model:
        check_constrained(model)
    return f"{model.model} kept to a JSON Schema"


def _database(settings: ServiceSettings) -> str:
    with closing(open_database(settings)) as database:
        kind = readiness.database(database)
        if not _is_current(database):
            return f"{kind}. Its tables will be made or migrated at the next start."
        try:
            return f"{kind}. Workers: {readiness.workers(database)}."
        except WhiteoutError:
            return f"{kind}. No worker is running: whiteout {'worker' if settings.broker_url else 'serve'} starts one."


def _storage(settings: ServiceSettings) -> str:
    files = open_files(settings)
    found = readiness.storage(files)
    if job_id := _newest_job(settings):  # is it the storage that the database speaks of?
        files.open(names.source(job_id)).close()
    return f"{settings.storage_url or settings.data_dir / 'files'}: {found}"


def _newest_job(settings: ServiceSettings) -> str | None:
    stored = select(JobRow.id).where(JobRow.sha256 != NOT_FETCHED)
    with suppress(WhiteoutError), closing(open_database(settings)) as database:  # that has a line of its own
        if _is_current(database):
            with database.read() as session:
                return session.scalar(stored.order_by(JobRow.serial.desc()).limit(1))
    return None


def _is_current(database: Database) -> bool:
    with database.read() as session:
        return not is_behind(session)
