"""Packs archives for the tests: pack.py ARCHIVE [KIND NAME SOURCE]...

Zip and tar come from Python's own writers. RAR is stored without compression, in RAR 5 or, for a
name such as a.4.rar, RAR 4; the words volume, password, hidden and solid in its name set those flags.
"""

import io
import os
import struct
import sys
import tarfile
import zipfile
import zlib


class RawName(zipfile.ZipInfo):
    """Keeps a name that is not UTF-8 as it is, as old zip programs do."""

    def _encodeFilenameFlags(self) -> tuple[bytes, int]:
        name = os.fsencode(self.filename)
        return name, self.flag_bits | (0x800 if name.decode(errors="ignore").encode() == name else 0)


def content(kind: str, source: str) -> bytes:
    with open(source, "rb") as file:
        data = file.read()
    return bytes(int(data)) if kind == "zeros" else data


def rar4(entries: list[tuple[str, str, bytes]], traits: list[str]) -> bytes:
    def block(kind: int, flags: int, fields: bytes) -> bytes:
        header = struct.pack("<BHH", kind, flags, 7 + len(fields)) + fields
        return struct.pack("<H", zlib.crc32(header) & 0xFFFF) + header

    blocks = [b"Rar!\x1a\x07\x00", block(0x73, ("volume" in traits) | ("hidden" in traits) << 7, bytes(6))]
    for kind, name, data in entries:
        mode = 0o120777 if kind == "link" else 0o100644
        raw = name.replace("/", "\\").encode()
        fields = struct.pack("<IIBIIBBHI", len(data), len(data), 3, zlib.crc32(data), 0x50210000, 20, 0x30, len(raw), mode)
        blocks += [block(0x74, 0x8000 | ("password" in traits) << 2 | ("solid" in traits) << 4, fields + raw), data]
    return b"".join([*blocks, block(0x7B, 0, b"")])


def rar5(entries: list[tuple[str, str, bytes]], traits: list[str]) -> bytes:
    def numbers(*values: int) -> bytes:
        return b"".join(bytes([n]) if n < 128 else bytes([n & 127 | 128]) + numbers(n >> 7) for n in values)

    def sized(data: bytes) -> bytes:
        return numbers(len(data)) + data

    def block(fields: bytes) -> bytes:
        return struct.pack("<I", zlib.crc32(sized(fields))) + sized(fields)

    blocks = [b"Rar!\x1a\x07\x01\x00"]
    if "hidden" in traits:
        blocks.append(block(numbers(4, 0, 0, 0, 15) + bytes(16)))
    blocks.append(block(numbers(1, 0, int("volume" in traits))))
    for kind, name, data in entries:
        extra = sized(numbers(1, 0, 0, 15) + bytes(32)) if "password" in traits else b""
        if kind == "link":
            extra, data = extra + sized(numbers(5, 1, 0) + sized(data)), b""
        start = numbers(2, 3, len(extra)) if extra else numbers(2, 2)
        fields = numbers(len(data), 4, len(data), 0o100644) + struct.pack("<I", zlib.crc32(data)) + numbers(0, 1)
        blocks += [block(start + fields + sized(name.encode()) + extra), data]
    return b"".join([*blocks, block(numbers(5, 0, 0))])


def main(path: str, *words: str) -> None:
    entries = [(kind, name, content(kind, source)) for kind, name, source in zip(*[iter(words)] * 3)]
    if path.endswith(".rar"):
        traits = os.path.basename(path).split(".")
        with open(path, "wb") as file:
            file.write((rar4 if "4" in traits else rar5)(entries, traits))
        return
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
