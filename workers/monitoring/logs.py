"""Logs as one line of JSON each, with ids and never a document's text."""

import json
import logging
import traceback
from contextvars import ContextVar
from datetime import UTC, datetime
from pathlib import Path

job_id: ContextVar[str | None] = ContextVar("job_id", default=None)

_STANDARD = {*vars(logging.makeLogRecord({})), "message"}
_OURS = ("service", "workers")


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, object] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage().strip(),
        }
        if job_id.get():
            line["job_id"] = job_id.get()
        if record.name.startswith(_OURS):
            line |= {name: value for name, value in vars(record).items() if name not in _STANDARD}
        if record.exc_info and (error := record.exc_info[1]):
            # An exception's own message may quote the document, so only its type and its place are told.
            frames = traceback.extract_tb(error.__traceback__)
            line["exception"] = type(error).__name__
            line["stack"] = [f"{Path(*Path(frame.filename).parts[-2:])}:{frame.lineno}" for frame in frames]
        return json.dumps(line, default=str)


def log_as_json(level: str) -> None:
    """Libraries stay at warnings: below that they log URLs, statements and bodies."""
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    for name in _OURS:
        logging.getLogger(name).setLevel(level.upper())
