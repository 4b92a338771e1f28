"""Runs LibreOffice on untrusted files: with a throw-away profile, and with no macros, links or network."""

import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from layout.errors import RefusedFile

PROGRAMS = (
    "soffice",
    "libreoffice",
    "/Applications/LibreOffice.app/Contents/MacOS/soffice",
    r"C:\Program Files\LibreOffice\program\soffice.exe",
)
INSTALL_ADVICE = "Install it: apt-get install libreoffice-writer libreoffice-calc libreoffice-impress"
NOT_CONFINED = 77  # its exit status if the system refuses its filter
PASSED_VARIABLES = ("PATH", "SYSTEMROOT", "LD_LIBRARY_PATH")  # the others may hold keys
SETTINGS = {
    "Office.Common/Security/Scripting/DisableMacrosExecution": "true",
    "Office.Common/Security/Scripting/MacroSecurityLevel": "3",
    "Office.Common/Security/Scripting/DisableActiveContent": "true",
    "Office.Common/Security/Scripting/BlockUntrustedRefererLinks": "true",
    "Office.Writer/Content/Update/Link": "2",  # never
    "Office.Calc/Content/Update/Link": "1",  # never
    "Office.Calc/Formula/Load/ODFRecalcMode": "1",  # never
    "Setup/L10N/ooSetupSystemLocale": "en-US",
    "Setup/Office/ooSetupInstCompleted": "true",
}
RECALCULATION = "Office.Calc/Formula/Load/OOXMLRecalcMode"  # 0 is always, and 1 is never


def find_program() -> str | None:
    return next(filter(None, map(shutil.which, PROGRAMS)), None)


class LibreOffice:
    """Converts files within one folder, which also holds the profile. Raises `RefusedFile` if it is not installed."""

    def __init__(self, folder: Path, seconds: float, recalculates: bool) -> None:
        if not (program := find_program()):
            needs = "Word, Excel and PowerPoint files are read with LibreOffice, which is not installed."
            raise RefusedFile("libreoffice_missing", f"{needs} {INSTALL_ADVICE}")
        self._folder, profile = folder, folder / "profile"
        (profile / "user").mkdir(parents=True)
        (profile / "user" / "registrymodifications.xcu").write_text(
            _registry(SETTINGS | {RECALCULATION: "0" if recalculates else "1"})
        )
        confinement = [
            sys.executable,
            "-I",
            "-S",
            str(Path(__file__).with_name("confinement.py")),
            f"{seconds + 1:.0f}",
        ]
        self._command = [*(confinement if os.name == "posix" else []), program, "--headless", "--norestore"]
        self._command.append(f"-env:UserInstallation={profile.as_uri()}")

    def convert(self, paths: Sequence[Path], suffix: str) -> list[Path]:
        """Returns each file in the format that has this suffix. Raises `RefusedFile`."""
        environment = {name: os.environ[name] for name in PASSED_VARIABLES if name in os.environ}
        environment |= {name: str(self._folder) for name in ("HOME", "TMPDIR", "TEMP")} | {"LC_ALL": "C.UTF-8"}
        command = [*self._command, "--convert-to", suffix, "--outdir", str(self._folder), *map(str, paths)]
        quiet = subprocess.DEVNULL
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, env=environment) as process:
            status = process.wait()
        if status == NOT_CONFINED:
            raise RefusedFile("libreoffice_failed", "LibreOffice cannot be kept off the network. Allow seccomp.")
        made = [path.with_suffix(f".{suffix}") for path in paths]
        if status or not all(path.exists() for path in made):
            raise RefusedFile(
                "file_broken",
                "LibreOffice cannot open the file. It may be damaged, have a password, or be too large for the limits. "
                f"Save it as a PDF. If no file of its kind opens, a part of LibreOffice is missing. {INSTALL_ADVICE}",
            )
        return made


def _registry(settings: dict[str, str]) -> str:
    items = (
        f'<item oor:path="/org.openoffice.{path}"><prop oor:name="{name}"><value>{value}</value></prop></item>'
        for key, value in settings.items()
        for path, name in [key.rsplit("/", 1)]
    )
    return f'<oor:items xmlns:oor="http://openoffice.org/2001/registry">{"".join(items)}</oor:items>'
