"""A mirror on loopback, and a `memboard` command that takes its made-up files for official ones.

    with Mirror(tmp_path / "mirror") as mirror:
        mirror.offer("locomo", questions_file)
        fetch = [*mirror.program, "release", "fetch", "locomo", "--mirror", mirror.url]
        subprocess.run(fetch, env=environment, check=True)

The hashes are pinned by patching the process, so the product has no switch that would do it.
"""

import hashlib
import json
import shutil
import sys
from collections import defaultdict
from dataclasses import replace
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from urllib.parse import unquote

import pytest

from memboard.cli import main
from memboard.downloads import releases
from validation import indexes
from validation.registry import BENCHMARKS

ROOT = Path(__file__).parents[2]


class Mirror:
    """Serves `folder`. A path's `faults` are used up, one for each request.

    A fault is a status, "cut" (half the file), "redirect", "loop", "whole" (a range is ignored)
    or "unsized" (no length is given). A status may be paired with headers.
    """

    def __init__(self, folder):
        self.folder = folder
        self.requests = []  # each path, with its range if it asked for one
        self.faults = defaultdict(list)
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), partial(_Handler, self))
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self._server.shutdown()
        self._server.server_close()

    def offer(self, key, path):
        """`path` is a question file or a checkout."""
        if path.is_dir():
            shutil.copytree(path, self.folder / key, dirs_exist_ok=True)
        else:
            (self.folder / key).mkdir(parents=True, exist_ok=True)
            shutil.copy(path, self.folder / key / BENCHMARKS[key].download.file_name)

    @property
    def program(self):
        """In place of `memboard`. What it installs is the published release, to any process."""
        start = f"import sys; sys.path.insert(0, {str(ROOT)!r}); "
        start += "from tests.support.mirror import launch; launch()"
        return [sys.executable, "-c", start, str(self.folder), self.url]

    def pin(self, patch, **changes):
        """Declares the offered files' hashes in this process. `changes` are to a `Download`."""
        _move_addresses(patch, self.url)
        for key, sha256 in _stand_in_hashes(self.folder).items():
            _change_download(patch, key, sha256=sha256, **changes)


class _Handler(BaseHTTPRequestHandler):
    def __init__(self, mirror, *arguments):
        self.mirror = mirror
        super().__init__(*arguments)

    def log_message(self, *arguments):
        pass

    def do_GET(self):
        path = unquote(self.path.partition("?")[0]).lstrip("/")
        wanted = self.headers.get("Range", "")
        self.mirror.requests.append(f"{path} {wanted}".strip())
        faults = self.mirror.faults[path]
        fault = faults.pop(0) if faults else None
        file = self.mirror.folder / path
        if fault == "loop":
            faults.append(fault)
        if fault in ("redirect", "loop"):
            self._answer(302, {"Location": f"/{path}?moved"})
        elif isinstance(fault, int):
            self._answer(fault)
        elif isinstance(fault, tuple):
            self._answer(*fault)
        elif ".." in path or not file.is_file():
            self._answer(404)
        else:
            self._send(file.read_bytes(), "" if fault == "whole" else wanted, fault)

    def _send(self, content, wanted, fault):
        content = content[int(wanted.strip("bytes=-") or 0) :]
        headers = {} if fault == "unsized" else {"Content-Length": len(content)}
        self._answer(206 if wanted else 200, headers)
        self.wfile.write(content[: len(content) // 2] if fault == "cut" else content)

    def _answer(self, status, headers=None):
        self.send_response(status)
        for name, value in (headers or {}).items():
            self.send_header(name, value)
        self.end_headers()


def _stand_in_hashes(folder):
    """By benchmark."""
    hashes = {}
    for key, benchmark in BENCHMARKS.items():
        if benchmark.download and (file := folder / key / benchmark.download.file_name).is_file():
            hashes[key] = hashlib.sha256(file.read_bytes()).hexdigest()
    return hashes


def _change_download(patch, key, **changes):
    download = replace(BENCHMARKS[key].download, **changes)
    patch.setitem(BENCHMARKS, key, replace(BENCHMARKS[key], download=download))


def _move_addresses(patch, url):
    """To the mirror, so that a test cannot reach a real one by mistake."""
    for key, benchmark in list(BENCHMARKS.items()):
        if benchmark.official_runs:
            moved = partial(replace, benchmark.official_runs(), address=f"{url}/{key}")
            patch.setitem(BENCHMARKS, key, replace(benchmark, official_runs=moved))
        if benchmark.download:
            _change_download(patch, key, address=f"{url}/{key}/{benchmark.download.file_name}")


def launch():
    """A downloaded stand-in seems to have the real hash, which the published rows belong to."""
    folder, url, *arguments = sys.argv[1:]
    patch = pytest.MonkeyPatch()
    _move_addresses(patch, url)
    stand_ins = _stand_in_hashes(Path(folder))
    real = {sha256: BENCHMARKS[key].download.sha256 for key, sha256 in stand_ins.items()}
    hash_of = releases._hash_of
    compile_release = indexes.compile_release

    def hash_as_published(path):
        sha256 = hash_of(path)
        return real.get(sha256, sha256)

    def compile_as_published(benchmark, path):
        sha256, index = compile_release(benchmark, path)
        is_downloaded = "downloads" in path.parts  # the demo may have the very same files
        return real.get(sha256, sha256) if is_downloaded else sha256, index

    patch.setattr(releases, "_hash_of", hash_as_published)
    patch.setattr(indexes, "compile_release", compile_as_published)
    sys.exit(main(arguments))


def write_official_run(checkout, name, memory, passed, tests_each=20):
    """As a checkout has it under results/. `passed` has the numbers of each persona's passes."""
    folder = checkout / "results" / name
    configuration = {"harness": "Hermes", "model": "GPT 5.6 Luna", "memory": memory}
    documents = {
        "configuration.json": configuration | {"runtime": {"reasoning_effort": "high"}},
        "cost.json": {"total_usd": 1.5},
    }
    for persona, numbers in passed.items():
        tests = [_official_test(number, number in numbers) for number in range(1, tests_each + 1)]
        documents[f"{persona}/tests.json"] = {"persona": persona.title(), "tests": tests}
    for path, document in documents.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(json.dumps(document))
    return folder


def _official_test(number, passed):
    check = {"passed": passed, "requirement": "It names the day.", "observed": {"day": "Monday"}}
    return {
        "id": f"{number:03d}",
        "passed": passed,
        "request": f"Confirm job {number}.",
        "tool_calls": [{"tool": "send_email", "input": {"to": "a@example.com"}, "output": "ok"}],
        "answer": "I have <b>sent</b> it.",
        "grading": {"checks": [check if passed else check | {"reason": "Another day."}]},
        "latency_seconds": 12.5,
        "cost_usd": 0.0125,
    }
