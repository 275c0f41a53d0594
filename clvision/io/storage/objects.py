"""Object storage, through obstore: S3, Google Cloud Storage and Azure."""

from __future__ import annotations

import contextlib
import errno
import io
import os
import re
import tempfile
import time
from collections.abc import Iterator, Sequence
from datetime import timedelta
from functools import lru_cache
from typing import Any, BinaryIO, NamedTuple

import boto3
import obstore
from obstore.auth.boto3 import Boto3CredentialProvider

from clvision.io.storage.parts import CHANGED, Entry, Opened, StorageError

_READ_AHEAD = 1 << 18
_RENEWAL_SECONDS = 600
_CLIENT = {"allow_http": True, "timeout": timedelta(hours=1), "read_timeout": timedelta(minutes=1)}
_RETRIES = {"max_retries": 5}


@lru_cache(maxsize=16)
def _store(bucket: str, environment: frozenset[tuple[str, str]], period: float) -> Any:
    """A process may live for long, so it looks again when its settings may have changed."""
    settings: dict[str, Any] = {"client_options": _CLIENT, "retry_config": _RETRIES}
    is_signed = os.environ.get("AWS_SKIP_SIGNATURE", "").lower() not in ("true", "1")
    if bucket.startswith("s3") and is_signed:
        # On its own, obstore knows nothing of ~/.aws, profiles or single sign-on.
        session = boto3.Session()
        if session.get_credentials() is None:
            raise StorageError(
                errno.EACCES,
                "no credentials were found; set them as for the AWS command, or set "
                "AWS_SKIP_SIGNATURE=true for a public bucket",
                bucket,
            )
        settings["credential_provider"] = Boto3CredentialProvider(session)
    return obstore.store.from_url(bucket, **settings)


def _failure(error: Exception, name: str) -> OSError | EOFError:
    """In our own words: the library quotes the request and the answer, which may hold secrets."""
    text, kind = str(error), type(error).__name__
    status = re.search(r"status code: (\d{3})", text)
    code = re.search(r"<Code>([A-Za-z]{1,40})</Code>", text)
    answer = " ".join(found[1] for found in (status, code) if found)
    if code and code[1] in ("NoSuchBucket", "ContainerNotFound"):
        cause = "there is no such bucket"
    elif isinstance(error, FileNotFoundError) or kind == "NotFoundError":
        return FileNotFoundError(errno.ENOENT, "No such object", name)
    elif answer.startswith("416"):
        return EOFError("the bytes that were asked for lie past its end")
    elif kind == "PreconditionError":
        cause = CHANGED
    elif kind in ("PermissionDeniedError", "UnauthenticatedError") or answer[:3] in ("401", "403"):
        cause = f"access is denied{answer and f' ({answer})'}; check the credentials"
    elif answer:
        cause = f"the server answered {answer}"
    elif "redirect" in text:
        cause = "the bucket is in another region; set AWS_REGION"
    elif re.search("error sending request|timed out|body error", text, re.IGNORECASE):
        cause = "the server cannot be reached, or has stopped answering"
    else:
        cause = f"the storage library failed ({kind}); check the name, and the store's settings"
    return StorageError(errno.EIO, cause, name)


class ObjectPath(NamedTuple):
    """A URL. A folder is only the start of other keys."""

    name: str

    @property
    def key(self) -> str:
        return "/".join(filter(None, self.name.split("/")[3:]))

    @contextlib.contextmanager
    def store(self) -> Iterator[Any]:
        bucket = "/".join(self.name.split("/")[:3])
        try:
            period = time.monotonic() // _RENEWAL_SECONDS
            yield _store(bucket, frozenset(os.environ.items()), period)
        except StorageError:
            raise
        except Exception as error:
            failure = _failure(error, self.name)
        else:
            return
        raise failure from None

    def is_stream(self) -> bool:
        return False

    def is_file(self) -> bool:
        return self.entry() is not None

    def is_folder(self) -> bool:
        return not self.key or next(self.files(), None) is not None

    def entry(self) -> Entry | None:
        """None if there is no such object."""
        with contextlib.suppress(FileNotFoundError), self.store() as store:
            return self._entry(store.head(self.key), "") if self.key else None
        return None

    def _entry(self, listed: Any, within: str) -> Entry:
        version = listed["e_tag"] or str(listed["last_modified"])
        return Entry(listed["path"].removeprefix(within), listed["size"], version)

    def child(self, name: str) -> ObjectPath:
        return ObjectPath(f"{self.name.rstrip('/')}/{name}")

    def files(self) -> Iterator[Entry]:
        within = self.key and self.key + "/"
        with self.store() as store:
            for page in store.list(self.key or None):
                yield from (self._entry(e, within) for e in page if e["path"].startswith(within))

    def names(self) -> tuple[list[str], list[str]]:
        """Of the folders in it, and of the files."""
        within = self.key and self.key + "/"
        with self.store() as store:
            listing = store.list_with_delimiter(self.key or None)
        found = listing["common_prefixes"], [each["path"] for each in listing["objects"]]
        folders, files = ([p[len(within) :] for p in ps if p.startswith(within)] for ps in found)
        return folders, files

    def open(self) -> Opened:
        with self.store() as store:
            head = store.head(self.key)
        reader = _Reader(self, head["size"], head["e_tag"])
        return Opened(io.BufferedReader(reader, _READ_AHEAD), head["size"])

    def read(self, start: int = 0, stop: int | None = None, version: str | None = None) -> bytes:
        options: dict[str, Any] = {"if_match": version} if version else {}
        if stop is not None:
            options["range"] = start, stop
        elif start:
            options["range"] = {"suffix": -start} if start < 0 else {"offset": start}
        with contextlib.suppress(EOFError), self.store() as store:
            return bytes(store.get(self.key, options=options).bytes())
        return b""

    def write(self, data: bytes | BinaryIO) -> None:
        with self.store() as store:
            store.put(self.key, data, max_concurrency=4)

    def copy_to(self, other: ObjectPath) -> None:
        with self.store() as store:
            store.copy(self.key, other.key)

    def remove(self, names: Sequence[str]) -> None:
        """Files in this folder."""
        if names:
            with self.store() as store:
                store.delete([self.child(name).key for name in names])

    def create(self, durable: bool = False) -> _Upload:
        return _Upload(self)

    def create_folder(self, markers: Sequence[str]) -> _FolderUpload:
        return _FolderUpload(self, markers)


class _Reader(io.RawIOBase):
    """Asks only for the bytes that are read, and all of one version of the object."""

    def __init__(self, path: ObjectPath, size: int, version: str | None) -> None:
        self._path, self._size, self._version, self._position = path, size, version, 0
        self.name = path.name

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        into = memoryview(buffer).cast("B")
        data = self._next(len(into))
        into[: len(data)] = data
        return len(data)

    def readall(self) -> bytes:
        return self._next(self._size)

    def _next(self, count: int) -> bytes:
        start, stop = self._position, min(self._position + count, self._size)
        data = self._path.read(start, stop, self._version) if start < stop else b""
        self._position += len(data)
        return data


class _Upload:
    """Writers go back in their files, so the bytes gather in a temporary one."""

    is_stream = False

    def __init__(self, path: ObjectPath) -> None:
        self._path = path
        self.file: BinaryIO = tempfile.TemporaryFile()  # noqa: SIM115

    def commit(self) -> None:
        with self.file:
            self.file.seek(0)
            self._path.write(self.file)

    def discard(self) -> None:
        self.file.close()


class _FolderUpload:
    """Nothing can be renamed here, so a folder is an image only while its marker is in it.

    An image that is to be replaced stays until the new one is complete beside it.
    """

    _UNFINISHED = ".clvision-unfinished"
    """Shows that what lies there without a marker is ours to clear away."""
    is_stream = False

    def __init__(self, path: ObjectPath, markers: Sequence[str]) -> None:
        self._target, self._markers, self._is_done = path, markers, False
        self.file: BinaryIO = io.BytesIO()
        there = _names_under(path)
        if any(marker in there for marker in markers):
            parent, _, name = path.name.rstrip("/").rpartition("/")
            self.location = ObjectPath(f"{parent}/.clvision-{name}.tmp")
        elif there and self._UNFINISHED not in there:
            raise StorageError(errno.EEXIST, "it is a folder that holds other things", path.name)
        else:
            self.location = path
        self._clear(self.location)

    def _clear(self, folder: ObjectPath) -> None:
        folder.child(self._UNFINISHED).write(b"")
        names = _names_under(folder)
        folder.remove([name for name in names if name in self._markers])
        folder.remove([name for name in names if name not in (*self._markers, self._UNFINISHED)])

    def commit(self) -> None:
        from concurrent.futures import ThreadPoolExecutor

        def copy(name: str) -> None:
            self.location.child(name).copy_to(self._target.child(name))

        self._is_done = True  # from here on, it may be the only whole image
        if self.location != self._target:
            names = _names_under(self.location)
            self._clear(self._target)
            with ThreadPoolExecutor(16) as pool:
                list(pool.map(copy, (name for name in names if name not in self._markers)))
                list(pool.map(copy, (name for name in names if name in self._markers)))
            self.location.remove(names)
        self._target.remove([self._UNFINISHED])

    def discard(self) -> None:
        if not self._is_done:
            self._is_done = True
            with contextlib.suppress(OSError):
                self._clear(self.location)
                self.location.remove([self._UNFINISHED])


def _names_under(folder: ObjectPath) -> list[str]:
    return [entry.name for entry in folder.files()]
