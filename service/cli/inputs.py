"""From the paths and addresses that a user names to files, each with a name of its own for its results."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from layout.errors import BadOption, RefusedFile, TooLarge
from layout.exports.pictures import PICTURE_SUFFIX
from service.stems import OVERLAY_SUFFIX, RESULT_SUFFIXES, SHEET, safe_path, unique_stems
from workers.config.service_settings import MB
from workers.containers.zips import is_zip
from workers.fetching import address
from workers.fetching.address import Address
from workers.jobs.archives import Member, Upload, unpack
from workers.jobs.zip_names import is_litter
from workers.render.source import identify

MOST_UNPACKED = 4096 * MB  # of one zip, as a service takes by default
# Someone who put such a file in a folder expects it to be read, so one that cannot be is refused aloud.
DOCUMENTS = {
    ".pdf", ".png", ".jpg", ".jpeg", ".tif", ".tiff", ".webp", ".bmp", ".gif", ".heic", ".heif", ".avif",
    ".doc", ".docx", ".odt", ".rtf", ".ppt", ".pptx", ".xls", ".xlsx", ".ods", ".odp", ".eml", ".zip",
}  # fmt: skip


@dataclass(frozen=True)
class Input:
    path: Path
    shown: str  # as the user knows it, which for a file from a zip is not its path
    stem: Path
    address: Address | None = None  # of a file that is left for a service to fetch


@dataclass
class Inputs:
    files: list[Input] = field(default_factory=list)
    refused: list[tuple[str, str]] = field(default_factory=list)  # each with why
    passed_over: list[tuple[str, str]] = field(default_factory=list)  # in a folder, and no document; each with why


@contextmanager
def gather(paths: Sequence[Path | str], output: Path | None = None, fetch: bool = True) -> Iterator[Inputs]:
    """What is fetched, and what zips and mails hold, is in a temporary folder for as long as this lasts."""
    with tempfile.TemporaryDirectory(prefix="whiteout-") as scratch:
        search = _Search(Path(scratch), output)
        for path in paths:
            if isinstance(path, str) and address.is_address(path):
                search.add_address(path, fetch)
            else:
                search.add(Path(path))
        stems = unique_stems([file.stem for file in search.found])
        stems = [_sparing(file, stem, output) for file, stem in zip(search.found, stems, strict=True)]
        search.inputs.files = [replace(file, stem=stem) for file, stem in zip(search.found, stems, strict=True)]
        yield search.inputs


class _Search:
    def __init__(self, scratch: Path, output: Path | None) -> None:
        self.inputs = Inputs()
        self.found: list[Input] = []  # each with its whole name for a stem
        self._scratch, self._output = scratch, output and output.resolve()
        self._seen: set[str] = set()

    def add(self, path: Path) -> None:
        if not path.is_dir():
            self._add_file(path, str(path), Path(path.name), Path())
            return
        files = [file for file in self._walk(path) if self._is_document(file)]
        for file in files:
            self._add_file(file, str(file), file.relative_to(path), file.relative_to(path).with_suffix(""))
        if not files:
            self.inputs.refused.append((str(path), "The folder holds no document."))

    def add_address(self, text: str, fetch: bool) -> None:
        from service.cli.fetching import download

        if text in self._seen:
            return
        self._seen.add(text)
        shown = address.shown(text)
        try:
            where = address.address_of(text)
            path = download(where, Path(tempfile.mkdtemp(dir=self._scratch))) if fetch else safe_path(where.name)
        except (BadOption, RefusedFile) as error:
            self.inputs.refused.append((shown, error.detail))
            return
        if fetch:
            self._add_file(path, shown, Path(path.name), Path())
        else:
            self.found.append(Input(path, shown, path, where))

    def _walk(self, folder: Path) -> list[Path]:
        def refuse(error: OSError) -> None:
            self.inputs.refused.append((error.filename, f"Cannot read the folder: {error.strerror}."))

        found = []
        for parent, folders, names in os.walk(folder, onerror=refuse):
            folders[:] = [name for name in folders if not is_litter(name)]
            found += [Path(parent, name) for name in names if not is_litter(name)]
        return sorted(found)

    def _is_document(self, file: Path) -> bool:
        if file.exists() and not file.is_file():
            self.inputs.passed_over.append((str(file), "It is a pipe or a device, and no file."))
            return False
        if file.name.endswith((OVERLAY_SUFFIX, PICTURE_SUFFIX)) or self._is_own_result(file):
            return False
        if file.suffix.lower() in DOCUMENTS or _holds_files(file):
            return True
        try:
            identify(file)
        except RefusedFile as error:
            if error.code == "file_unreadable":
                return True
            self.inputs.passed_over.append((str(file), error.detail))
            return False
        return True

    def _is_own_result(self, file: Path) -> bool:
        """Returns whether an earlier run wrote the file: it is under `-o`, and has a result's JSON beside it."""
        if self._output not in file.resolve().parents:
            return False
        stems = (file.name.removesuffix(suffix) for suffix in RESULT_SUFFIXES if file.name.endswith(suffix))
        return file.name == SHEET or any(_is_result(file.with_name(f"{stem}.json")) for stem in stems)

    def _add_file(self, path: Path, shown: str, name: Path, zip_folder: Path) -> None:
        if (real := os.path.realpath(path)) in self._seen:
            return
        self._seen.add(real)
        if not (path.is_file() and os.access(path, os.R_OK)):
            self.found.append(Input(path, shown, name))  # opening it will say why not
            return
        with path.open("rb") as file:
            try:
                members = unpack([Upload("", file)], MOST_UNPACKED, f"{MOST_UNPACKED // MB} MB")
            except TooLarge as error:
                self.inputs.refused.append((shown, error.detail))
                return
            for member in members:
                if isinstance(member, Upload):
                    self.found.append(Input(path, shown, name))
                else:
                    self._unpack(member, f"{shown}/{member.name}" if member.name else shown, zip_folder)

    def _unpack(self, member: Member, shown: str, folder: Path) -> None:
        inner = safe_path(member.name)
        path = Path(tempfile.mkdtemp(dir=self._scratch), inner.name)
        try:
            member.save(path)
            self.found.append(Input(path, shown, folder / inner))
        except RefusedFile as error:
            self.inputs.refused.append((shown, error.detail))


def _sparing(file: Input, stem: Path, output: Path | None) -> Path:
    """Returns the stem, or the file's whole name if an export such as STEM.xlsx would overwrite the file itself."""
    is_in_the_way = output and os.path.realpath(f"{output / stem}{file.path.suffix}") == os.path.realpath(file.path)
    return Path(f"{stem}{file.path.suffix}") if is_in_the_way and file.path.suffix.lower() in RESULT_SUFFIXES else stem


def _is_result(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return b'"schema_version"' in file.read(40)
    return False


def _holds_files(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return is_zip(file)
    except OSError:
        return False  # opening it as a document will say why
