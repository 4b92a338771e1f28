"""The commands of `whiteout`. The pipeline is imported only once a command runs, so that `--help` is quick."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from service.cli.flags import READING, SERVICE, with_flags

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)

Paths = Annotated[
    list[str],
    Argument(metavar="PATH...", help="Documents, folders, zips and mails of them, or http(s):// and s3:// addresses."),
]
Output = Annotated[Path | None, Option("--output", "-o", metavar="DIR", help="Write DIR/STEM.json for each file.")]
Formats = Annotated[
    list[str] | None,
    Option(
        "--format",
        metavar="LIST",
        help="With commas: json, jsonl, csv, xlsx, html, md, chunks, data, ofx, overlay, sheet.",
    ),
]
Force = Annotated[bool, Option("--force", help="Read again the files whose results are in DIR already.")]
NoFurniture = Annotated[bool, Option("--no-furniture", help="Leave running heads, feet and page numbers out.")]
ChunkChars = Annotated[int, Option(metavar="N", help="The length of a chunk, in characters.")]
Mode = Annotated[str | None, Option("--mode", metavar="MODE", help=READING["mode"][1])]
MaxRetries = Annotated[int, Option(help="Rounds of recovery for a page, 0 to 3.")]
ModelOnly = Annotated[bool, Option("--model-only", help="Take no text from the text layer or from OCR.")]
NoStitch = Annotated[bool, Option("--no-stitch", help="Never join tables across pages.")]
Pages = Annotated[str | None, Option(help="Which pages, as in 1-3,7.")]
Password = Annotated[str | None, Option(help="Opens encrypted PDFs.")]
Schema = Annotated[
    Path | None,
    Option(
        "--schema",
        metavar="FILE",
        help="A JSON Schema to fill from each file; or, with no model, auto, invoice, receipt or bank_statement.",
    ),
]
Locale = Annotated[str | None, Option(metavar="TAG", help="Read numbers and dates as in this locale, such as en-GB.")]
OcrLanguages = Annotated[
    str | None,
    Option(metavar="CODES", help="Tesseract's languages for scans, as in rus,kor. By default any that is installed."),
]
MinConfidence = Annotated[
    float | None,
    Option(metavar="N", help="Flag each of a schema's values whose confidence is under this, from 0 to 1."),
]
Examples = Annotated[
    Path | None,
    Option(
        metavar="DIR", help="Documents, each beside STEM.json with its right data. They teach where the values stand."
    ),
]
MODEL_FLAGS = ("vlm_", "model", "dialect", "prompt", "concurrency", "page_")


def _run(command: Callable[[], int], on_interrupt: str = "") -> None:
    from service.cli.exits import guarded

    raise typer.Exit(guarded(command, on_interrupt))


def _read_schema(path: Path | None) -> dict[str, Any] | str | None:
    if not path:
        return None
    from workers.extraction.schemas import read_schema_file

    return read_schema_file(path)


def _show_version(asked: bool) -> None:
    if asked:
        from layout.version import __version__

        print(f"whiteout {__version__}")
        raise typer.Exit


@app.callback()
def main(
    _: Annotated[bool, Option("--version", callback=_show_version, is_eager=True, help="Print the version.")] = False,
) -> None:
    """Read documents with a vision-language model. A page is whole, or the result says which part is not.

    \b
    whiteout parse claim.pdf                         show its tables
    whiteout parse scans/ -o results --format xlsx   make a workbook of each file
    whiteout serve                                   start the web page and the API
    """


@app.command()
@with_flags(READING)
def parse(
    paths: Paths,
    output: Output = None,
    formats: Formats = None,
    no_furniture: NoFurniture = False,
    chunk_chars: ChunkChars = 2000,
    force: Force = False,
    max_retries: MaxRetries = 3,
    model_only: ModelOnly = False,
    no_stitch: NoStitch = False,
    pages: Pages = None,
    password: Password = None,
    schema: Schema = None,
    examples: Examples = None,
    min_confidence: MinConfidence = None,
    locale: Locale = None,
    ocr_languages: OcrLanguages = None,
    **flags: str | None,
) -> None:
    """Parse files and folders here and now.

    \b
    whiteout parse claim.pdf
    whiteout parse scans/ january.zip -o results --format xlsx,overlay
    whiteout parse statement.pdf --mode native --pages 2- --format csv > rows.csv
    whiteout parse invoice.pdf --schema invoice
    whiteout parse invoice.pdf --schema invoice.schema.json --schema-url http://localhost:8001/v1
    whiteout parse claim.pdf --vlm-url http://localhost:8000/v1 > claim.json

    Run it again with the same -o, and it skips what is done.
    Exits with 1 on a failure, 2 on a bad call or a refused file, 3 if a page or an extraction is not whole.
    """
    from layout.exports.options import ExportOptions
    from service.cli import parse as command
    from service.cli.outputs import Outputs
    from workers.config.options import Options
    from workers.config.settings import load_settings
    from workers.engines.choose import default_mode

    def run() -> int:
        settings = load_settings(**flags)
        mode = default_mode(settings, model_only)
        wanted = _read_schema(schema)
        options = Options(
            mode, max_retries, model_only, pages, password, not no_stitch, wanted, locale, ocr_languages, min_confidence
        )
        outputs = Outputs(output, formats, force, ExportOptions(not no_furniture, chunk_chars), bool(wanted))
        return command.parse(paths, settings, options, outputs, examples)

    _run(run, "Finished files were kept. Run the same command to go on." if output else "")


@app.command()
@with_flags(READING | SERVICE)
def serve(
    host: Annotated[str | None, Option(help="127.0.0.1. Any but loopback needs API keys.")] = None,
    port: Annotated[str | None, Option(metavar="N", help="8000.")] = None,
    **flags: str | None,
) -> None:
    """Run the web page and the REST API. With no broker set it runs the workers too, and needs nothing else.

    \b
    whiteout serve
    whiteout serve --host 0.0.0.0 --api-keys acme:SECRET --vlm-url http://localhost:8001/v1
    """
    from service.cli import serve as command

    _run(lambda: command.serve(flags | {"host": host, "port": port}))


@app.command()
@with_flags(READING | SERVICE)
def worker(**flags: str | None) -> None:
    """Run Celery workers, for a service with a broker. Give them the service's own settings.

    \b
    whiteout worker --broker-url redis://localhost --vlm-url http://localhost:8001/v1
    """
    from service.cli import worker as command

    _run(lambda: command.worker(flags))


@app.command()
def submit(
    paths: Paths,
    url: Annotated[str | None, Option(help="The service's address, unless it is in WHITEOUT_URL.")] = None,
    output: Output = None,
    api_key: Annotated[str | None, Option(help="Your key, unless it is in WHITEOUT_API_KEY.")] = None,
    formats: Formats = None,
    no_furniture: NoFurniture = False,
    chunk_chars: ChunkChars = 2000,
    force: Force = False,
    mode: Mode = None,
    max_retries: MaxRetries = 3,
    model_only: ModelOnly = False,
    no_stitch: NoStitch = False,
    pages: Pages = None,
    password: Password = None,
    schema: Schema = None,
    min_confidence: MinConfidence = None,
    locale: Locale = None,
    ocr_languages: OcrLanguages = None,
    webhook_url: Annotated[str | None, Option(help="Is told as each job ends.")] = None,
    metadata: Annotated[str | None, Option(metavar="JSON", help="Is echoed back with each job.")] = None,
) -> None:
    """Send files to a running service, and save the results. Run it again to resume.

    \b
    whiteout submit scans/ --url http://localhost:8000 -o results

    Exits as parse does.
    """
    from layout.errors import BadOption
    from layout.exports.options import ExportOptions
    from service.cli import submit as command
    from service.cli.outputs import Outputs
    from service.cli.settings import Remote
    from whiteout.connection import Connection
    from workers.config.options import Options
    from workers.config.settings import load

    def run() -> int:
        remote = load(Remote, {"url": url, "api_key": api_key, "mode": mode})
        if not remote.url:
            raise BadOption("bad_option", "Give the service's address with --url, as in http://localhost:8000.")
        wanted = _read_schema(schema)
        options = Options(
            remote.mode or "model",
            max_retries,
            model_only,
            pages,
            password,
            not no_stitch,
            wanted,
            locale,
            ocr_languages,
            min_confidence,
        )
        about = {"mode": remote.mode and options.mode, "webhook_url": webhook_url, "metadata": metadata}
        client, outputs = (
            Connection(remote.url, remote.api_key),
            Outputs(output, formats, force, ExportOptions(not no_furniture, chunk_chars), bool(wanted)),
        )
        return command.submit(paths, client, options.shown | about, password, outputs)

    _run(run, "The service goes on with what was sent. Run the same command to resume.")


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def vllm(
    context: typer.Context,
    model: Annotated[str | None, Option(help="By default Qwen/Qwen3-VL-8B-Instruct.")] = None,
    host: str = "127.0.0.1",
    port: Annotated[int, Option(min=1, max=65535)] = 8001,
    vlm_api_key: Annotated[str | None, Option(help="The key that it will ask for.")] = None,
    concurrency: Annotated[str | None, Option(metavar="N", help="Requests that it runs at once: 32.")] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Print the command, and start nothing.")] = False,
) -> None:
    """Start vLLM with Qwen3-VL, and print the setting that points to it. Other options go to vLLM.

    \b
    whiteout vllm
    whiteout vllm --model Qwen/Qwen3-VL-4B-Instruct --gpu-memory-utilization 0.8
    """
    from service.cli import vllm as command
    from workers.config.settings import load_settings

    flags = {"model": model, "vlm_api_key": vlm_api_key, "concurrency": concurrency}
    _run(lambda: command.vllm(load_settings(**flags), host, port, context.args, dry_run))


@app.command()
@with_flags({name: flag for name, flag in READING.items() if name.startswith(MODEL_FLAGS)})
def measure(
    forms: Annotated[int | None, Option(min=1, help="How many. By default six for each request in flight.")] = None,
    seed: Annotated[int, Option(min=0, help="Of the first form.")] = 1,
    output: Annotated[Path | None, Option("--output", "-o", metavar="DIR", help="Keep forms and results.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print the figures as JSON.")] = False,
    **flags: str | None,
) -> None:
    """Measure a model's loop rate, recovery, accuracy, wasted tokens and speed, on forms that are made for it.

    \b
    whiteout measure --vlm-url http://localhost:8001/v1
    whiteout measure --vlm-url http://localhost:8001/v1 --forms 40 -o measured --json
    """
    from service.cli import measure as command
    from workers.config.settings import load_settings

    _run(lambda: command.measure(load_settings(**flags), forms, seed, output, as_json))


@app.command()
@with_flags(READING | SERVICE)
def doctor(
    show_secret: Annotated[bool, Option("--show-secret", help="Print the webhook secret, and nothing else.")] = False,
    **flags: str | None,
) -> None:
    """Check the model server, broker, database and storage, and say how to mend each.

    \b
    whiteout doctor --vlm-url http://localhost:8001/v1
    whiteout doctor --show-secret

    Exits with 1 on a fault.
    """
    from service.cli import doctor as command

    _run(lambda: command.show_secret(flags) if show_secret else command.doctor(flags))
