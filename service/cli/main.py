"""The `whiteout` script. Each renderer imports it again as it starts, so at the top it imports next to nothing."""

import sys

from workers.allocation import collect_seldom


def main() -> None:
    if sys.argv[1:2] == ["parse"] and "--help" not in sys.argv:
        from workers.render.processes import start_early

        start_early()
    collect_seldom()
    from service.cli.app import app

    app()
