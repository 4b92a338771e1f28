"""Assembles a file's pages, after finding its documents if a built-in schema is to be filled."""

from collections.abc import Sequence

from layout.result import Document, EngineInfo, File, PageResult, Result
from layout.storage.packed import unpack
from layout.structure.assemble import assemble


def assemble_file(
    file: File, engine: EngineInfo, pages: Sequence[bytes], stitch: bool, locale: str | None, schema: object
) -> Result:
    """Returns the result of the packed pages, with no extraction yet. `schema` is the option."""
    documents: list[Document] = []
    if isinstance(schema, str):
        from layout.documents.finding import find_documents  # which is slow to import

        documents = find_documents(unpack(PageResult, *pages), schema)
    return assemble(file, engine, unpack(PageResult, *pages), stitch, locale, documents)
