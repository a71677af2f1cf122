"""Command lines that outside scripts use, and what a script can see of each."""

import io
import json
import shlex
import subprocess
import tarfile

from tests.compatibility.answers import key_paths
from tests.support.services import free_port

SUBMIT = "submit --server {server} --release demo --harness Hermes --json"
UPLOADS = [
    f"{SUBMIT} {{files}}/strong.zip --memory Strong --wait --set run_name=first",
    f"{SUBMIT} {{files}}/strong.zip --memory Again",
    f"{SUBMIT} {{files}}/weak.zip --memory Weak --wait --compact --check-with {{release}}",
    f"{SUBMIT} {{files}}/faulty.zip --memory Faulty --wait",
    f"{SUBMIT} {{files}}/cut.zip --memory Cut --wait",
    f"{SUBMIT} {{files}}/weak.zip --memory Weak --set colour=blue",
]
# In order: some use what an earlier one made.
OTHERS = [
    "check {files}/strong.zip --release {release} --json",
    "check {files}/strong.zip --release {release} --benchmark dolphinbench --strict",
    "check {files}/faulty.zip --release {release} --json",
    "check {files}/absent.zip --release {release} --json",
    "check {files}/answers.csv --release {files}/questions.json --benchmark locomo --json",
    "compact {files}/strong.zip {files}/compact.zip",
    "compact {files}/strong.zip {files}/compact.zip --no-such-flag",
    "compact {files}/compact.zip {files}/twice.zip",
    "expand {files}/compact.zip {files}/expanded.zip",
    "expand {files}/compact.zip {files}/strong.zip",
    f"{SUBMIT} {{files}}/faulty.zip --memory Faulty --check-with {{release}}",
    f"{SUBMIT} {{files}}/weak.zip --memory Weak --server {{no_server}}",
    "release add locomo {files}/questions.json --name tiny --synthetic",
    "release list",
    "release remove locomo tiny",
    "release remove dolphinbench demo",
    "revalidate --all",
    "revalidate 0000000000000000",
    "manage check",
]


def write_files(stack, folder, inputs):
    """Gives what the lines' placeholders stand for."""
    samples = "/samples/dolphinbench"
    for name in ("strong", "weak", "faulty"):
        (folder / f"{name}.zip").write_bytes(stack.http.get(f"{samples}/demo-{name}.zip").content)
    (folder / "cut.zip").write_bytes((folder / "weak.zip").read_bytes()[:-100])
    packed = stack.http.get(f"{samples}/demo-release.tar.gz").content
    with tarfile.open(fileobj=io.BytesIO(packed)) as release:
        release.extractall(folder)
    for name, text in inputs.items():
        (folder / name).write_text(text)
    return {
        "files": folder,
        "release": folder / "demo-release",
        "server": stack.url,
        "no_server": f"http://127.0.0.1:{free_port()}",
    }


def outcome(program, line, places, **options):
    arguments = [word.format(**places) for word in shlex.split(line)]
    done = subprocess.run(
        [*program, *arguments], capture_output=True, text=True, timeout=120, **options
    )
    assert "Traceback" not in done.stderr, done.stderr
    seen = {"exit": done.returncode, "keys": []}
    if "--json" in arguments:
        answer = json.loads(done.stdout)
        if answer.get("id") and "--wait" not in arguments:
            answer = dict.fromkeys(answer)  # how far its validation has come is a matter of chance
        seen["keys"] = sorted(key_paths(answer))
        seen["status"] = answer.get("status")
        seen["score"] = (answer.get("summary") or {}).get("score")
    return seen


def changes(recorded, found):
    lines = [f"{key} is gone" for key in recorded["keys"] if key not in found["keys"]]
    for fact in sorted(recorded.keys() - {"keys"}):
        if recorded[fact] != found[fact]:
            lines.append(f"{fact} was {recorded[fact]}, is {found[fact]}")
    return lines
