"""What every route works with: the service's parts, and who is calling."""

import hmac
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated, TypeVar, TypeVarTuple

from anyio import CapacityLimiter
from anyio.to_thread import run_sync
from fastapi import Depends, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from layout.errors import Conflict, RefusedFile
from service.api.problems import Unauthorized
from workers.render.processes import Renderers
from workers.store.store import Store

Args = TypeVarTuple("Args")
T = TypeVar("T")

KEYLESS_OWNER = "local"
_BEARER = HTTPBearer(auto_error=False, description="A key from WHITEOUT_API_KEYS, if the service has any.")


@dataclass(frozen=True)
class Parts:
    store: Store
    openers: Renderers  # for uploads
    painters: Renderers  # for images, so that they hold up no upload
    # Requests that wait for those have threads of their own, or they would use up the other routes'.
    uploading: CapacityLimiter = field(default_factory=lambda: CapacityLimiter(8))
    painting: CapacityLimiter = field(default_factory=lambda: CapacityLimiter(4))
    closing: threading.Event = field(default_factory=threading.Event)  # set as the service stops, to end long answers

    async def upload(self, function: Callable[[*Args], T], *args: *Args) -> T:
        return await run_sync(function, *args, limiter=self.uploading)

    async def paint(self, function: Callable[[Store, Renderers, *Args], T], *args: *Args) -> T:
        """Runs a function that draws a job's page. It is given the store and the renderers before `args`."""
        try:
            return await run_sync(lambda: function(self.store, self.painters, *args), limiter=self.painting)
        except RefusedFile:
            raise Conflict("no_image", "The page was not read, and the file's password is no longer kept.") from None


async def _parts(request: Request) -> Parts:
    parts: Parts = request.app.state.parts
    return parts


Service = Annotated[Parts, Depends(_parts)]


async def _owner(service: Service, bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(_BEARER)]) -> str:
    settings = service.store.settings
    if not settings.api_keys:
        return KEYLESS_OWNER
    if not bearer:
        raise Unauthorized("key_needed", "Send an API key, in the header Authorization: Bearer KEY.")
    sent = bearer.credentials.encode(errors="replace")
    if owners := [owner for key, owner in settings.api_keys.items() if hmac.compare_digest(key.encode(), sent)]:
        return owners[0]
    raise Unauthorized("key_wrong", "That API key is not one of this service's.")


Owner = Annotated[str, Depends(_owner)]
