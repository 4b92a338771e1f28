"""A page's image, the images that its attempts saw, and the pictures on it.

Those of retries are stored. The page and its first pass are rendered again when asked for, which gives the same
pixels, unless the file had a password: that is gone by then, so they are stored too. A picture is cut from the
page's image each time, so nothing more is kept for it.
"""

import io
from contextlib import suppress

from PIL import Image
from sqlalchemy.orm import undefer

from layout.errors import NotFound
from layout.exports.pictures import Picture, cut_pictures, list_pictures
from layout.result import Page, PageResult
from layout.storage.packed import unpack
from workers.engines.base import image_of
from workers.engines.profiles import PROFILES
from workers.jobs import names, passwords
from workers.jobs.stored_files import local_source
from workers.render import jobs
from workers.render.processes import Renderers
from workers.render.source import SourceFile
from workers.store.files import read
from workers.store.store import Store
from workers.store.tables import JobRow, PageRow


def _stored_page(store: Store, job: JobRow, number: int) -> Page | None:
    """Returns one of the job's pages, or None if it has not been read yet."""
    with store.database.read() as session:
        row = session.get(PageRow, (job.id, number), options=[undefer(PageRow.result)])
    if not row:
        raise NotFound("page_not_found", f"Page {number} is not among the job's pages.")
    return next(unpack(PageResult, row.result)).page if row.result else None


def find_picture(store: Store, job: JobRow, page_number: int, number: int) -> Picture:
    page = _stored_page(store, job, page_number)
    pictures = list(list_pictures([page] if page else []))
    if not 1 <= number <= len(pictures):
        raise NotFound("picture_not_found", f"Page {page_number} has {len(pictures)} pictures, counted from 1.")
    return pictures[number - 1]


def picture_pngs(store: Store, renderers: Renderers, job: JobRow, pictures: list[Picture]) -> dict[Picture, bytes]:
    def draw(number: int) -> Image.Image:
        return Image.open(io.BytesIO(page_image(store, renderers, job, number, None)))

    return dict(cut_pictures(pictures, draw))


def page_image(store: Store, renderers: Renderers, job: JobRow, number: int, attempt: int | None) -> bytes:
    """Returns a PNG of a page. `attempt` is an index into the page's `attempts`."""
    made = len(page.attempts) if (page := _stored_page(store, job, number)) else 0
    if attempt is not None and attempt >= made:
        raise NotFound("attempt_not_found", f"Page {number} has {made} attempts on record, counted from 0.")
    with suppress(NotFound):
        return read(store.files, names.image(job.id, number, attempt))
    with local_source(store, job, passwords.options_of(store.files, job).password) as source:
        if attempt is None or not (dialect := job.engine and job.engine["options"].get("dialect")):
            return page_png(renderers, source, number)
        upright = image_of(renderers.run(jobs.upright_image, source, number))
    return png(PROFILES[dialect].fit(upright))


def page_png(renderers: Renderers, source: SourceFile, number: int) -> bytes:
    return png(Image.fromarray(renderers.run(jobs.page_image, source, number)))


def png(image: Image.Image) -> bytes:
    encoded = io.BytesIO()
    image.save(encoded, "PNG", compress_level=3)
    return encoded.getvalue()
