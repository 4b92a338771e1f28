"""`python -m whiteout.host`. Unlike any other main module, a `__main__.py` is not imported again by each renderer."""

from whiteout.host.server import main

main()
