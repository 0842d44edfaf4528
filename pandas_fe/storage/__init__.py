"""The recipe file: a ZIP archive of `recipe.json`, large arrays as raw numbers, and a checksum."""

from __future__ import annotations

import hashlib
import json
import os
import shutil
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from uuid import uuid4

from pandas_fe.engine.chain import Chain
from pandas_fe.errors import FeatureError
from pandas_fe.storage.codec import Decoder, Encoder

FORMAT = "pandas_fe recipe"
VERSION = 1
MAX_BYTES = 1 << 30  # unpacked
MAX_JSON_BYTES = 1 << 27

_MANIFEST, _CHECKSUM = "recipe.json", "sha256"


def save(chain: Chain, path: str | os.PathLike[str]) -> None:
    for gap in chain.gaps:
        gap.refuse()
    encoder = Encoder()
    manifest = {"format": FORMAT, "version": VERSION, "recipe": encoder.encode(chain)}
    text = json.dumps(manifest, indent=1, ensure_ascii=False, allow_nan=False)
    members = {_MANIFEST: text.encode(errors="backslashreplace"), **encoder.arrays}
    members[_CHECKSUM] = _checksum(members)
    _require_size({name: len(content) for name, content in members.items()}, "Keep fewer columns or levels.")

    # Written beside the file and then renamed over it, so that the name always means a whole recipe.
    final = Path(path).resolve()
    draft = final.with_name(f".{uuid4().hex}.part")
    try:
        with draft.open("xb") as file:
            if final.is_file():
                shutil.copymode(final, draft)
            with zipfile.ZipFile(file, "w") as archive:
                for name, content in members.items():
                    method = zipfile.ZIP_DEFLATED if name == _MANIFEST else zipfile.ZIP_STORED
                    archive.writestr(zipfile.ZipInfo(name), content, method)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(final)
    except OSError as error:
        raise type(error)(error.errno, error.strerror, os.fspath(path)) from error
    finally:
        draft.unlink(missing_ok=True)


def load(path: str | os.PathLike[str]) -> Chain:
    with open(path, "rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                return _read(archive)
        except FeatureError:
            raise
        except _DAMAGE as error:
            raise FeatureError(
                f"{os.fspath(path)!r} is damaged, cut short or not a recipe ({error}). Save the recipe again."
            ) from error


# What the ZIP, JSON and value readers raise on arbitrary bytes.
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError),
    *(ValueError, TypeError, LookupError, AttributeError, ArithmeticError),
)


def _read(archive: zipfile.ZipFile) -> Chain:
    entries = archive.infolist()
    if any(entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for entry in entries):
        raise ValueError("unknown compression")
    sizes = {entry.filename: entry.file_size for entry in entries}
    _require_size(sizes, "It was not written by Recipe.save.")

    def read(name: str) -> bytes:
        with archive.open(name) as member:
            return member.read(sizes[name])  # never more than was declared

    members = {_MANIFEST: read(_MANIFEST)}
    manifest = json.loads(members[_MANIFEST])
    if manifest["format"] != FORMAT or type(manifest["version"]) is not int or manifest["version"] < 1:
        raise ValueError("unknown format")
    if manifest["version"] > VERSION:
        raise FeatureError(
            f"the file has format version {manifest['version']}, newer than the {VERSION} that this release "
            "reads. Upgrade pandas_fe."
        )
    members.update({name: read(name) for name in sizes if name not in (_MANIFEST, _CHECKSUM)})
    if read(_CHECKSUM) != _checksum(members):
        raise ValueError("its contents do not match their checksum")
    chain = Decoder(members).decode(manifest["recipe"])
    if not isinstance(chain, Chain) or chain.source is None:
        raise ValueError("it holds no fitted steps")
    return chain


def _checksum(members: Mapping[str, bytes]) -> bytes:
    digest = hashlib.sha256()
    for name in sorted(members):
        digest.update(members[name])
    return digest.hexdigest().encode()


def _require_size(sizes: Mapping[str, int], way_out: str) -> None:
    for size, limit in ((sum(sizes.values()), MAX_BYTES), (sizes.get(_MANIFEST, 0), MAX_JSON_BYTES)):
        if size > limit:
            raise FeatureError(f"the recipe unpacks to {size:,} bytes, past the size limit of {limit:,}. {way_out}")
