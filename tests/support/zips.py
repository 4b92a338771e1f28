"""Zips as other tools write them."""

import io
import zipfile


def zipped(files, encoding=None, extra=b"", method=zipfile.ZIP_STORED):
    """With an `encoding`, the names are written in it and the zip does not say so."""

    class Entry(zipfile.ZipInfo):
        def _encodeFilenameFlags(self):
            return (self.filename.encode(encoding), self.flag_bits) if encoding else super()._encodeFilenameFlags()

    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            entry = Entry(name)
            entry.extra = extra
            archive.writestr(entry, content, method)
    return packed.getvalue()
