"""The settings that only a command has, and the check that every `WHITEOUT_*` name is some setting's."""

import re
import sys

from pydantic import Field

from layout.errors import BadOption
from service.cli.flags import READING, SERVICE
from workers.config.settings import Variables
from workers.config.spelling import nearest
from workers.config.variables import PREFIX, variables

MISSPELT = 0.75  # alike. llm_url and vlm_url are 0.86; home and host, 0.5.
_KUBERNETES = re.compile(r"(.+_)?(service_host|service_port(_.+)?|port_\d+_(tcp|udp)(_.+)?)")


class Listening(Variables):
    host: str = "127.0.0.1"
    port: int = Field(8000, ge=0, le=65535)


class Remote(Variables):
    url: str | None = None
    api_key: str | None = Field(None, repr=False)
    mode: str | None = None


def check_names() -> None:
    """A name that is like no setting's may be the user's own, so it is only remarked on."""
    known = [*READING, *SERVICE, *Listening.model_fields, *Remote.model_fields]
    for name, value in variables().items():
        if name in known or _KUBERNETES.fullmatch(name) or value.startswith("tcp://"):
            continue
        near = nearest(name, known)
        unknown = f"There is no setting {PREFIX}{name.upper()}"
        advice = f" Did you mean {PREFIX}{near.upper()}?" if near else ""
        if nearest(name, known, MISSPELT):
            raise BadOption("bad_setting", f"{unknown}.{advice}")
        print(f"whiteout: {unknown}, so it has no effect.{advice}", file=sys.stderr)
