"""Sends one file in parts, and picks up where an earlier try stopped."""

import base64
import hashlib
import json
import os
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from threading import Lock
from typing import IO, Any
from urllib.parse import urljoin, urlsplit

from submissions.client.portal import FIRST_CONTACT_SECONDS, Portal, Refused, Unreachable
from validation.benchmark import Progress
from validation.files.ends import HEAD_BYTES, TAIL_BYTES
from validation.indexes import cache_folder
from validation.limits import MIB

THREADS = 4
# A smaller file is quick to send whatever it holds, and sending it earns its author a receipt.
SAMPLED_FROM = 32 * MIB
MOST_ROUNDS = 4  # In each round, the client asks which parts are stored and sends the rest.
MOST_REFUSALS = 8  # The store may refuse one part this often in a row, each time under a fresh URL.


class _PartsLost(Exception):
    """The store lacks parts that it had taken, or the whole upload."""


def _is_unsettled(status: dict[str, Any]) -> bool:
    """Return whether to keep waiting. A file of answers alone also waits for the site judge."""
    if status["status"] == "accepted" and not status["summary"]:
        return bool(status.get("judging") and status["judging"]["is_moving"])
    return status["status"] in ("queued", "validating", "uploading")


class Upload:
    def __init__(
        self, portal: Portal, file: IO[bytes], request: dict[str, Any], team_token: str = ""
    ) -> None:
        """`request` is the body of the API's create call, less what comes from the file."""
        self._portal = portal
        self._team_token = team_token
        self._file = file
        self._lock = Lock()
        self.size = file.seek(0, os.SEEK_END)
        self._changed_at = os.fstat(file.fileno()).st_mtime_ns
        head = self._read(0, HEAD_BYTES)
        tail = self._read(max(0, self.size - TAIL_BYTES), TAIL_BYTES)
        self._request = {**request, "size": self.size}
        if self.size >= SAMPLED_FROM:
            self._request["head"] = base64.b64encode(head).decode()
            self._request["tail"] = base64.b64encode(tail).decode()
        # The receipt of an unfinished upload is kept under a name made from its file and target.
        target = [
            portal.server,
            self.size,
            request["benchmark"],
            request["release"],
            request["run"],
            *(request[key] for key in ("map", "partial", "all_runs") if request.get(key)),
            # A private run must never resume a public run's upload, nor another team's.
            *([team_token, bool(request.get("private"))] if team_token else []),
        ]
        name = self._hash(json.dumps(target).encode() + head + tail)
        self._memo = cache_folder() / "uploads" / name
        # This marks a file whose private upload is unfinished, whatever its token and release.
        file_key = self._hash(json.dumps([portal.server, self.size]).encode() + head + tail)
        self._private_mark = self._memo.with_name(f"{file_key}.private")
        self.receipt: dict[str, Any] = {}
        self._part_size = 0
        self._sent: dict[int, int] = {}

    def begin(self) -> bool:
        """Create the submission or resume an earlier upload, and return whether it resumed."""
        with suppress(OSError):  # A cache folder that cannot be read holds no mark.
            self._require_same_privacy()
        with suppress(OSError, ValueError, KeyError, Refused):
            if self._resume():
                self._write_memo()
                return True
        self.receipt = self._portal.ask(
            "POST", "submissions", self._team_token, self._request, patience=FIRST_CONTACT_SECONDS
        )
        self._write_memo()
        return False

    def _require_same_privacy(self) -> None:
        if not self._request.get("private") and self._private_mark.exists():
            raise Refused(
                "An upload of this file began as private and is unfinished, so nothing was sent. "
                "Repeat the command with --private; you can publish the run afterwards. "
                f"To upload it in public instead, first delete {self._private_mark}"
            )

    def _write_memo(self) -> None:
        memo = {**self.receipt, "described": list(self._request["description"])}
        with suppress(OSError):  # The upload works even without a cache folder.
            self._memo.parent.mkdir(parents=True, exist_ok=True)
            if self._request.get("private"):
                self._private_mark.touch(0o600)
            self._memo.touch(0o600)
            self._memo.write_text(json.dumps(memo))

    def _resume(self) -> bool:
        self.receipt = json.loads(self._memo.read_bytes())
        # The portal keeps a field that is left out, so those of the earlier command are emptied.
        emptied = dict.fromkeys(self.receipt.pop("described", []), "")
        parts = self._ask("GET", "/parts", patience=FIRST_CONTACT_SECONDS)
        self._part_size = parts["part_size"]
        for number, sha256 in parts["sha256"].items():
            if self._hash(self._part(int(number))) != sha256:
                return False
        self._ask("PATCH", body={"description": emptied | self._request["description"]})
        return True

    def send(self, progress: Progress) -> dict[str, Any]:
        """Send the missing parts, complete the upload, and return the submission's status."""
        for _ in range(MOST_ROUNDS):
            with suppress(_PartsLost):
                self._send_missing(progress)
                status = self._complete()
                self._memo.unlink(missing_ok=True)
                if self._request.get("private"):
                    self._private_mark.unlink(missing_ok=True)
                return status
        raise Refused(
            f"The portal's store keeps losing this upload: tell {self._portal.maintainers}."
        )

    def wait(self, watch: Callable[[dict[str, Any]], None]) -> dict[str, Any]:
        """Wait for a verdict or a final failure, and send damaged parts again if asked to."""
        pause = 0.1
        while _is_unsettled(status := self._ask("GET")):
            if status["status"] == "uploading":  # The portal reopens an upload only a few times.
                status = self.send(lambda share: None)
            watch(status)
            time.sleep(pause)
            pause = min(pause * 1.1, 2)
        return status

    def wait_for_runs(self, keys: list[str]) -> list[dict[str, Any]]:
        """Wait for the verdicts of the submissions that share this upload.

        The statuses are read again at the end, since the first run ranks only once another does.
        """
        requests = [("GET", f"submissions/{key}", self.receipt["token"]) for key in keys]
        for request in requests:
            while _is_unsettled(self._portal.ask(*request)):
                time.sleep(0.5)
        return [self._portal.ask(*request) for request in requests]

    def _send_missing(self, progress: Progress) -> None:
        parts = self._ask("GET", "/parts")
        self._part_size = parts["part_size"]
        self._sent = dict.fromkeys(parts["stored"], self._part_size)
        numbers = range(1, parts["part_count"] + 1)
        missing = [number for number in numbers if number not in self._sent]
        pool = ThreadPoolExecutor(THREADS)
        try:
            started = [pool.submit(self._send_part, number, progress) for number in missing]
            for sending in as_completed(started):
                sending.result()
        except _PartsLost:
            raise
        except BaseException:
            self._portal.given_up.set()
            raise
        finally:
            pool.shutdown(cancel_futures=True)

    def _complete(self) -> dict[str, Any]:
        if os.fstat(self._file.fileno()).st_mtime_ns != self._changed_at:
            raise Refused(
                "The file changed while it was being sent. Submit it again once it is finished."
            )
        try:
            return self._ask("POST", "/complete")
        except Refused as refusal:
            if refusal.code == "parts_missing":
                raise _PartsLost from None
            raise

    def _send_part(self, number: int, progress: Progress) -> None:
        data = self._part(number)
        wanted = {"parts": [{"number": number, "sha256": self._hash(data)}]}
        refusals = 0

        def pieces() -> Iterator[bytes]:
            for start in range(0, len(data), MIB):
                if self._portal.given_up.is_set():
                    raise Unreachable("The upload was stopped.")
                yield data[start : start + MIB]
                with self._lock:
                    self._sent[number] = start + MIB
                    progress(min(1, sum(self._sent.values()) / self.size))

        def put() -> None:
            # Every try has a fresh URL, so an expired one is just another failed try.
            nonlocal refusals
            token = self.receipt["token"]
            signed = self._portal.ask_once("POST", self._path("/parts"), token, wanted)
            url = signed["urls"][str(number)]
            headers = {"Content-Length": str(len(data))}
            if urlsplit(url).netloc:  # S3 checks the MD5, and the portal itself checks the SHA-256.
                md5 = hashlib.md5(data, usedforsecurity=False).digest()
                headers["Content-MD5"] = base64.b64encode(md5).decode()
            url = urljoin(self._portal.server, url)
            try:
                response = self._portal.send("PUT", url, content=pieces(), headers=headers)
            except Unreachable:
                # A 404 may arrive as a broken connection. Asking restarts an upload that is lost.
                self._portal.ask_once("GET", self._path("/parts"), token)
                raise
            if response.is_success:
                return
            if response.status_code == 404:
                raise _PartsLost
            answer = f"The store answered {response.status_code} to part {number}."
            may_pass = response.is_server_error or response.status_code in (408, 429)
            refusals = 0 if may_pass else refusals + 1
            if refusals == MOST_REFUSALS:
                raise Refused(
                    f"{answer} It did so {refusals} times: tell {self._portal.maintainers}."
                )
            raise Unreachable(answer)

        try:
            self._portal.persist(put)
        except Refused as refusal:
            if refusal.code != "upload_complete":  # The same command may be running twice at once.
                raise

    def _path(self, suffix: str) -> str:
        return f"submissions/{self.receipt['id']}{suffix}"

    def _ask(self, method: str, suffix: str = "", **options: Any) -> dict[str, Any]:
        return self._portal.ask(method, self._path(suffix), self.receipt["token"], **options)

    def _part(self, number: int) -> bytes:
        return self._read((number - 1) * self._part_size, self._part_size)

    def _read(self, offset: int, count: int) -> bytes:
        with self._lock:
            self._file.seek(offset)
            return self._file.read(count)

    @staticmethod
    def _hash(data: bytes) -> str:
        return hashlib.sha256(data).hexdigest()
