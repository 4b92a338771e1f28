"""The part of the client that reviews a job: its corrections, its history and its approval."""

from collections import OrderedDict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any
from urllib.parse import quote

import httpx

from layout.errors import BadOption
from layout.result import BBox, Document, DocumentKind, Element, Extraction
from whiteout.connection import Connection
from whiteout.results import Table

MAX_ETAGS = 10_000  # jobs whose latest ETag a client keeps
Json = dict[str, Any]


class ReviewClient:
    """Each change applies to the result that this client last read or changed, or else to its `revision`."""

    def __init__(
        self, url: str = "http://localhost:8000", api_key: str | None = None, reviewer: str | None = None
    ) -> None:
        """`reviewer` is the name that a job's history has for this client's changes."""
        self._connection, self.reviewer = Connection(url, api_key), reviewer
        self._etags: OrderedDict[str, str] = OrderedDict()  # the ETag of each result that the caller was given

    def set_values(
        self,
        job_id: str,
        values: Mapping[str, Any] | None = None,
        *,
        texts: Mapping[str, str] | None = None,
        places: Mapping[str, tuple[int, BBox]] | None = None,
        remove: Iterable[str] = (),
        dismiss: Iterable[tuple[str, str]] = (),
        document: int | None = None,
        revision: int | None = None,
    ) -> Extraction:
        """Sets the schema's values, by JSON pointer. A place is a page and a box, and a flag a pointer and a code.

        `document` is an index into the result's `documents`. By default it is the one that `result.extraction` is of.
        """
        body = {
            "values": dict(values or {}),
            "texts": dict(texts or {}),
            "places": {pointer: {"page": page, "bbox": bbox} for pointer, (page, bbox) in (places or {}).items()},
            "remove": list(remove),
            "dismiss": [{"pointer": pointer, "code": code} for pointer, code in dismiss],
        }
        params = {} if document is None else {"document": document}
        response = self._change("PATCH", job_id, "/extraction", revision, json=body, params=params)
        return Extraction.model_validate_json(response.content)

    def set_documents(
        self, job_id: str, documents: Iterable[tuple[DocumentKind, Iterable[int]]], *, revision: int | None = None
    ) -> list[Document]:
        """Sets the file's documents, each as its kind and its pages. They must have all the pages, in order."""
        body = {"documents": [{"kind": kind, "pages": list(pages)} for kind, pages in documents]}
        response = self._change("PUT", job_id, "/documents", revision, json=body)
        return [Document.model_validate(item) for item in response.json()["items"]]

    def correct_table(
        self,
        job_id: str,
        table_id: str,
        cells: Mapping[tuple[int, int], str] | None = None,
        *,
        header_rows: int | None = None,
        revision: int | None = None,
    ) -> Table:
        """Sets cells' texts, by row and column, or the number of header rows."""
        texts = [{"row": row, "col": col, "text": text} for (row, col), text in (cells or {}).items()]
        route, body = _table_route(table_id), {"cells": texts, "header_rows": header_rows}
        return Table.model_validate_json(self._change("PATCH", job_id, route, revision, json=body).content)

    def reshape_table(
        self,
        job_id: str,
        table_id: str,
        rows: Sequence[Sequence[str]] | None = None,
        *,
        proposal: tuple[int, int] | None = None,
        header_rows: int | None = None,
        revision: int | None = None,
    ) -> Table:
        """Gives a table these rows, or the grid of a proposal, which is a page's number and an index."""
        chosen = proposal and {"page": proposal[0], "index": proposal[1]}
        body = {"rows": rows, "proposal": chosen, "header_rows": header_rows}
        return Table.model_validate_json(
            self._change("PUT", job_id, _table_route(table_id), revision, json=body).content
        )

    def add_table(
        self,
        job_id: str,
        page: int,
        bbox: BBox,
        rows: Sequence[Sequence[str]] | None = None,
        *,
        header_rows: int | None = None,
        revision: int | None = None,
    ) -> Table:
        """Makes a table of the words in a box, or of these rows."""
        body = {"page": page, "bbox": bbox, "rows": rows, "header_rows": header_rows}
        return Table.model_validate_json(self._change("POST", job_id, "/tables", revision, json=body).content)

    def remove_table(self, job_id: str, table_id: str, *, revision: int | None = None) -> None:
        """Makes a table plain text."""
        self._change("DELETE", job_id, _table_route(table_id), revision)

    def correct_element(self, job_id: str, page: int, index: int, text: str, *, revision: int | None = None) -> Element:
        """Sets the text of one of a page's `elements`."""
        response = self._change("PATCH", job_id, f"/pages/{page:d}/elements/{index:d}", revision, json={"text": text})
        return Element.model_validate_json(response.content)

    def add_element(
        self, job_id: str, page: int, bbox: BBox, text: str, *, revision: int | None = None
    ) -> Element | None:
        """Types writing that was not read. An empty text says that there is none, and makes no element."""
        response = self._change(
            "POST", job_id, f"/pages/{page:d}/elements", revision, json={"bbox": bbox, "text": text}
        )
        return Element.model_validate_json(response.content) if response.content else None

    def accept_doubt(self, job_id: str, index: int, *, revision: int | None = None) -> None:
        """Ends one of the result's `doubts` with no change. Those after it move up."""
        self._change("DELETE", job_id, f"/doubts/{index:d}", revision)

    def history(self, job_id: str) -> list[Json]:
        """Returns who changed what and when, the oldest first."""
        return list(self._get(job_path(job_id, "/history"))["items"])

    def examples(self) -> list[Json]:
        """Returns what the key's owner has taught by approvals, the newest first."""
        found, page = list[Json](), self._get("/v1/examples?limit=1000")
        while cursor := page["next_cursor"]:
            found += page["items"]
            page = self._get(f"/v1/examples?limit=1000&cursor={cursor}")
        return [*found, *page["items"]]

    def delete_example(self, example_id: str) -> None:
        self._connection.call("DELETE", f"/v1/examples/{quote(example_id, safe='')}")

    def revert(self, job_id: str, to: int, *, revision: int | None = None) -> Json:
        """Makes the content of the revision `to` the newest, and returns the job."""
        return dict(self._change("POST", job_id, "/revert", revision, json={"revision": to}).json())

    def approve(self, job_id: str, *, revision: int | None = None) -> Json:
        """Approves the result that this client last read or corrected, or else the one with this `revision`.

        Raises `stale_revision` if the job has changed since.
        """
        return dict(self._change("POST", job_id, "/approve", revision).json())

    def _get(self, path: str) -> Json:
        return dict(self._connection.call("GET", path).json())

    def _change(self, method: str, job_id: str, route: str, revision: int | None, **request: Any) -> httpx.Response:
        """Sends a request that applies only if the job is still at `revision`, or as this client last saw it."""
        if not (etag := self._etags.get(job_id) if revision is None else f'"{revision}"'):
            raise BadOption("revision_needed", "Read the job's result first, or give the `revision` that you saw.")
        headers = {"If-Match": etag} | ({"Whiteout-Reviewer": quote(self.reviewer)} if self.reviewer else {})
        response = self._connection.call(method, job_path(job_id, route), headers=headers, **request)
        self._keep_etag(job_id, response)
        return response

    def _keep_etag(self, job_id: str, response: httpx.Response) -> None:
        self._etags.pop(job_id, None)
        if "ETag" in response.headers:
            self._etags[job_id] = response.headers["ETag"]
        if len(self._etags) > MAX_ETAGS:
            self._etags.popitem(last=False)


def job_path(job_id: str, route: str = "") -> str:
    return f"/v1/jobs/{quote(job_id, safe='')}{route}"


def _table_route(table_id: str) -> str:
    return f"/tables/{quote(table_id, safe='')}"
