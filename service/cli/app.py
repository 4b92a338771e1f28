"""The `whiteout` command. The pipeline is imported only once a command runs, so that `--help` is quick."""

from importlib.metadata import version
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"whiteout {version('whiteout')}")
        raise typer.Exit


@app.callback()
def main(
    _: Annotated[bool, Option("--version", callback=_show_version, is_eager=True, help="Print the version.")] = False,
) -> None:
    """Read documents with a vision-language model. A page is whole, or the result says which part is not."""


@app.command()
def parse(
    paths: Annotated[list[Path], Argument(metavar="PATH...", help="PDF, PNG or JPEG files, or folders of them.")],
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="DIR", help="Write DIR/STEM.json for each file.")
    ] = None,
    formats: Annotated[list[str] | None, Option("--format", help="json (default), overlay, or json,overlay.")] = None,
    mode: Annotated[str, Option(envvar="WHITEOUT_MODE", help="model: the model reads every page.")] = "model",
    max_retries: Annotated[int, Option(help="Rounds of recovery for a page, 0 to 3.")] = 3,
    model_only: Annotated[bool, Option("--model-only", help="Take no text from the text layer or from OCR.")] = False,
    no_stitch: Annotated[bool, Option("--no-stitch", help="Never join tables across pages.")] = False,
    pages: Annotated[str | None, Option(help="Which pages, as in 1-3,7.")] = None,
    password: Annotated[str | None, Option(help="Opens encrypted PDFs.")] = None,
    vlm_url: Annotated[str | None, Option(help="An OpenAI-style base URL, several with commas, or embedded.")] = None,
    model: Annotated[str | None, Option(help="By default the server's first model.")] = None,
    vlm_api_key: Annotated[str | None, Option(help="The server's key.")] = None,
    dialect: Annotated[str | None, Option(help="qwen or doctags; by default from the model's name.")] = None,
    concurrency: Annotated[int | None, Option(help="Requests in flight: 32 for a server, 1 embedded.")] = None,
    page_tokens: Annotated[int | None, Option(help="A page's budget of tokens: 16000.")] = None,
    page_seconds: Annotated[float | None, Option(help="And of seconds: 300 on a server, 900 embedded.")] = None,
    max_pages: Annotated[int | None, Option(help="The most pages to read of one file: 5000.")] = None,
) -> None:
    """Parse files and folders here and now.

    \b
    whiteout parse claim.pdf
    whiteout parse scans/ -o results --format json,overlay
    whiteout parse claim.pdf --vlm-url http://localhost:8000/v1 > claim.json

    Exits with 1 on a failure, 2 on a bad call or a refused file, 3 if a page is not whole, and otherwise 0.
    """
    from service.cli import parse as command
    from service.cli.outputs import Outputs
    from workers.options import Options
    from workers.settings import load_settings

    def run() -> int:
        settings = load_settings(
            vlm_url=vlm_url, model=model, vlm_api_key=vlm_api_key, dialect=dialect, concurrency=concurrency,
            page_tokens=page_tokens, page_seconds=page_seconds, max_pages=max_pages,
        )  # fmt: skip
        options = Options(mode.lower(), max_retries, model_only, pages, password, not no_stitch)
        return command.parse(paths, settings, options, Outputs(output, formats or ["json"]))

    raise typer.Exit(command.guarded(run))
