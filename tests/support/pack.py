"""Packs archives for the tests with Python's own writers: pack.py ARCHIVE [KIND NAME SOURCE]..."""

import io
import os
import sys
import tarfile
import zipfile


class RawName(zipfile.ZipInfo):
    """Keeps a name that is not UTF-8 as it is, as old zip programs do."""

    def _encodeFilenameFlags(self) -> tuple[bytes, int]:
        name = os.fsencode(self.filename)
        return name, self.flag_bits | (0x800 if name.decode(errors="ignore").encode() == name else 0)


def content(kind: str, source: str) -> bytes:
    with open(source, "rb") as file:
        data = file.read()
    return bytes(int(data)) if kind == "zeros" else data


def main(path: str, *words: str) -> None:
    entries = [(kind, name, content(kind, source)) for kind, name, source in zip(*[iter(words)] * 3)]
    if path.endswith(".zip"):
        with zipfile.ZipFile(path, "w") as archive:
            for kind, name, data in entries:
                for copy in [f"{name}{i}" for i in range(int(data))] if kind == "many" else [name]:
                    info = RawName(copy)
                    info.external_attr = (0o120777 if kind == "link" else 0o100644) << 16
                    archive.writestr(info, data, zipfile.ZIP_DEFLATED, 1)
        return
    with tarfile.open(path, "w:gz", compresslevel=1) as tar:
        for kind, name, data in entries:
            member = tarfile.TarInfo(name)
            if kind == "link":
                member.type, member.linkname = tarfile.LNKTYPE, data.decode()
            else:
                member.size = len(data)
            tar.addfile(member, io.BytesIO(data))


main(*sys.argv[1:])
