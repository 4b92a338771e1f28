"""From the paths that a user names to files, each with a name of its own for its results."""

from collections.abc import Iterator
from pathlib import Path

from service.stems import unique_stems

SUFFIXES = {".pdf", ".png", ".jpg", ".jpeg"}
OVERLAY_SUFFIX = ".overlay.png"


def gather(paths: list[Path]) -> dict[Path, Path]:
    """Each file, and the relative stem of its results."""
    found = {file.resolve(): (file, name) for path in paths for file, name in _expand(path)}
    stems = unique_stems([name for _, name in found.values()])
    return {file: stem for (file, _), stem in zip(found.values(), stems, strict=True)}


def _expand(path: Path) -> Iterator[tuple[Path, Path]]:
    files = sorted(file for file in path.rglob("*") if _is_document(file, path)) if path.is_dir() else []
    if not files:  # an empty folder is refused as a file is
        yield path, Path(path.name or "folder")
    yield from ((file, file.relative_to(path)) for file in files)


def _is_document(file: Path, folder: Path) -> bool:
    hidden = any(part.startswith(".") or part == "__MACOSX" for part in file.relative_to(folder).parts)
    return not hidden and file.suffix.lower() in SUFFIXES and not file.name.endswith(OVERLAY_SUFFIX) and file.is_file()
