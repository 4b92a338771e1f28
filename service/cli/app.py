"""The `whiteout` command. The pipeline is imported only once a command runs, so that `--help` is quick."""

from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from service.cli.flags import READING, SERVICE, with_flags

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)

Paths = Annotated[list[Path], Argument(metavar="PATH...", help="PDF, PNG or JPEG files, or folders of them.")]
Output = Annotated[Path | None, Option("--output", "-o", metavar="DIR", help="Write DIR/STEM.json for each file.")]
Formats = Annotated[list[str] | None, Option("--format", help="json (default), overlay, or json,overlay.")]
Mode = Annotated[str | None, Option(envvar="WHITEOUT_MODE", help=READING["mode"][1])]
MaxRetries = Annotated[int, Option(help="Rounds of recovery for a page, 0 to 3.")]
ModelOnly = Annotated[bool, Option("--model-only", help="Take no text from the text layer or from OCR.")]
NoStitch = Annotated[bool, Option("--no-stitch", help="Never join tables across pages.")]
Pages = Annotated[str | None, Option(help="Which pages, as in 1-3,7.")]
Password = Annotated[str | None, Option(help="Opens encrypted PDFs.")]


def _run(command: Callable[[], int], on_interrupt: str = "") -> None:
    from service.cli.exits import guarded

    raise typer.Exit(guarded(command, on_interrupt))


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
@with_flags(READING)
def parse(
    paths: Paths,
    output: Output = None,
    formats: Formats = None,
    max_retries: MaxRetries = 3,
    model_only: ModelOnly = False,
    no_stitch: NoStitch = False,
    pages: Pages = None,
    password: Password = None,
    **flags: str | None,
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
    from workers.engines.choose import default_mode
    from workers.options import Options
    from workers.settings import load_settings

    def run() -> int:
        settings = load_settings(**flags)
        mode = settings.mode or ("model" if model_only else default_mode(settings))
        options = Options(mode, max_retries, model_only, pages, password, not no_stitch)
        return command.parse(paths, settings, options, Outputs(output, formats or ["json"]))

    _run(run, "Finished files were kept.")


@app.command()
@with_flags(READING | SERVICE)
def serve(
    host: Annotated[str, Option(envvar="WHITEOUT_HOST", help="Any but loopback needs API keys.")] = "127.0.0.1",
    port: Annotated[int, Option(envvar="WHITEOUT_PORT", min=0, max=65535)] = 8000,
    **flags: str | None,
) -> None:
    """Run the REST API. With no broker set it runs the workers too, and needs nothing else.

    \b
    whiteout serve
    whiteout serve --host 0.0.0.0 --api-keys acme:SECRET --vlm-url http://localhost:8001/v1
    """
    from service.cli import serve as command

    _run(lambda: command.serve(host, port, flags))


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
    url: Annotated[str, Option(envvar="WHITEOUT_URL", help="The service's address.")],
    output: Output = None,
    api_key: Annotated[str | None, Option(envvar="WHITEOUT_API_KEY", help="Your key, if it has keys.")] = None,
    formats: Formats = None,
    mode: Mode = None,
    max_retries: MaxRetries = 3,
    model_only: ModelOnly = False,
    no_stitch: NoStitch = False,
    pages: Pages = None,
    password: Password = None,
    webhook_url: Annotated[str | None, Option(help="Is told as each job ends.")] = None,
    metadata: Annotated[str | None, Option(metavar="JSON", help="Is echoed back with each job.")] = None,
) -> None:
    """Send files to a running service, and save the results. Run it again to resume.

    \b
    whiteout submit scans/ --url http://localhost:8000 -o results

    Exits as parse does.
    """
    from service.cli import submit as command
    from service.cli.client import Client
    from service.cli.outputs import Outputs
    from workers.options import Options

    def run() -> int:
        options = Options((mode or "model").lower(), max_retries, model_only, pages, password, not no_stitch)
        fields = options.shown | {"mode": mode and options.mode, "webhook_url": webhook_url, "metadata": metadata}
        return command.submit(paths, Client(url, api_key), fields, password, Outputs(output, formats or ["json"]))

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
    from workers.settings import load_settings

    flags = {"model": model, "vlm_api_key": vlm_api_key, "concurrency": concurrency}
    _run(lambda: command.vllm(load_settings(**flags), host, port, context.args, dry_run))


@app.command()
@with_flags(READING | SERVICE)
def doctor(
    show_secret: Annotated[bool, Option("--show-secret", help="Print the webhook secret, and nothing else.")] = False,
    **flags: str | None,
) -> None:
    """Check the model server, broker, database and storage, and say how to mend each. Exits with 1 on a fault."""
    from service.cli import doctor as command

    _run(lambda: command.show_secret(flags) if show_secret else command.doctor(flags))
