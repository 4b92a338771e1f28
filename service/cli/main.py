"""The `whiteout` script. Each renderer imports it again as it starts, so at the top it imports next to nothing."""

import sys


def main() -> None:
    if sys.argv[1:2] in (["parse"], ["serve"], ["worker"]) and "--help" not in sys.argv:
        from workers.allocation import collect_seldom
        from workers.render.processes import start_early

        if sys.argv[1] == "parse":
            start_early()
        collect_seldom()
    from service.cli.app import app

    app()
