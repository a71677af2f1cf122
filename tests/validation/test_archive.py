"""Damaged, foreign and oversized files each get a message that names the cause."""

import io
import json
import struct
import tarfile
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.runs import archive, check, found, with_ballast
from validation.dolphinbench import DOLPHINBENCH, demo
from validation.files.ends import HEAD_BYTES, TAIL_BYTES, inspect_ends
from validation.limits import MIB, Limits


def patched(offset, layout, value, entry=0):
    """A valid ZIP with one field of a directory entry changed."""
    data = bytearray(archive())
    at = data.index(b"PK\1\2") if entry == 0 else data.rindex(b"PK\1\2")
    struct.pack_into(layout, data, at + offset, value)
    return bytes(data)


def tar():
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w") as packed:
        packed.addfile(tarfile.TarInfo("tests.json"))
    return out.getvalue()


FOREIGN = {
    "encrypted": (lambda: patched(8, "<H", 1), "zip_encrypted", "password"),
    "deflate64": (lambda: patched(10, "<H", 9), "zip_method", "Deflate64"),
    "link": (lambda: patched(38, "<I", 0o120777 << 16), "zip_not_regular", "link"),
    "tar": (tar, "not_a_zip", "tar archive"),
    "7z": (lambda: b"7z\xbc\xaf\x27\x1c" + bytes(99), "not_a_zip", "7z"),
    "cut off": (lambda: archive()[:-300], "zip_cut_off", "cut off"),
    "no run": (lambda: demo.pack({"results.json": {}}), "file_missing", "results.json"),
}
DAMAGED = {
    "crc": (lambda: patched(16, "<I", 7), "zip_damaged", "CRC"),
    "claims less": (lambda: patched(24, "<I", 10), "zip_damaged", "more than the 10 bytes"),
    "claims more": (lambda: patched(24, "<I", 1 << 30), "zip_damaged", "1,073,741,824"),
    "stream cut": (lambda: patched(20, "<I", 100), "zip_damaged", "middle"),
    "runs into the next": (lambda: patched(20, "<I", 3000), "zip_overlap", "overlaps"),
    "shares its data": (lambda: patched(42, "<I", 0, entry=1), "zip_overlap", "overlaps"),
    "lies outside": (lambda: patched(42, "<I", 1 << 31), "zip_damaged", "outside"),
    "empty": (lambda: b"", "file_empty", "empty"),
}


@pytest.mark.parametrize("case", FOREIGN | DAMAGED)
def test_cause_is_named(index, case):
    make, code, words = (FOREIGN | DAMAGED)[case]
    [problem] = check(index, make()).problems
    assert problem.code == code
    assert words in problem.message


def by_its_ends(data):
    return inspect_ends(
        DOLPHINBENCH, "run.zip", len(data), data[:HEAD_BYTES], data[-TAIL_BYTES:], Limits()
    )


@pytest.mark.parametrize("case", FOREIGN)
def test_ends_alone_give_the_same_problem(index, case):
    make, _, _ = FOREIGN[case]
    data = make()
    assert [by_its_ends(data)] == check(index, data).problems


def test_ends_refuse_no_valid_run():
    assert by_its_ends(with_ballast(archive(), bytes(MIB))) is None


def test_ends_refuse_no_run_whose_directory_is_longer_than_the_tail():
    long_names = {f"{number}{'x' * 300}": b"" for number in range(900)}
    assert by_its_ends(demo.pack(demo.make_run((1, 1, 1)) | long_names)) is None


@pytest.mark.parametrize("count", [1001, 50_000])
def test_too_many_entries(index, count):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as packed:
        for number in range(count):
            packed.writestr(str(number), b"")
    [problem] = check(index, out.getvalue()).problems
    assert problem.code == "limit_entries"
    assert "1,000 entries" in problem.message


@pytest.mark.parametrize(
    ("limit", "code"), [("archive_bytes", "limit_archive"), ("inflated_bytes", "limit_inflated")]
)
def test_size_limits(index, limit, code):
    [problem] = check(index, archive(), **{limit: 2048}).problems
    assert problem.code == code
    assert "2 KiB" in problem.message


@pytest.mark.parametrize(
    ("text", "code", "words"),
    [
        (b'{"sessions":[{"a":"' + b"x" * 3 * MIB, "limit_record", "1 MiB"),
        (b'{"' + b"x" * 3 * MIB, "limit_record", "1 MiB"),
        (b'{"sessions":[' + b"7" * 3 * MIB, "limit_record", "1 MiB"),
        (b'{"sessions":[' + b" " * 3 * MIB, "limit_gap", "1 MiB"),
        (b'{"sessions":[' + b"[" * 3 * MIB, "limit_nesting", "128"),
        (b'{"sessions":[[' + b"0," * 300_000, "limit_record", "100,000 values"),
        (b'{"sessions":[' + b"{}," * 300_000, "limit_records", "10,060"),
        (b'{"other":[' + b"0," * 300_000, "limit_records", "10,060"),
        (b'{"sessions":[{"a":"b, "c":1},' + b'{"d":"e"},' * 300_000, "json_syntax", "byte 23"),
    ],
    ids=lambda value: value if isinstance(value, str) else repr(value[:20]),
)
def test_endless_input_is_refused_by_name(index, run, text, code, words):
    report = check(index, {**run, "ingestion.json": text}, record_bytes=MIB, record_values=100_000)
    messages = [problem.message for problem in report.problems if problem.code == code]
    assert any(words in message for message in messages), report.problems


def test_zip_written_to_a_pipe_with_data_descriptors(index, run):
    class Pipe(io.BytesIO):
        seek = tell = property()

    with zipfile.ZipFile(pipe := Pipe(), "w", zipfile.ZIP_DEFLATED) as packed:
        for name, document in run.items():
            packed.writestr(name, json.dumps(document))
    assert check(index, pipe.getvalue(), strict=True).summary["passes"] == 48


@pytest.mark.parametrize("folder", ["my run/", "my run\\", "./", "a/b/"])
def test_wrapping_folder_is_a_note(index, run, folder):
    files = {folder + name: document for name, document in run.items()}
    files["__MACOSX/tests.json"] = b"\0"
    assert [note.code for note in check(index, files).notes] == ["wrapping_folder", "other_files"]
    assert found(check(index, files, strict=True).problems) == [
        ("wrapping_folder", "run.zip"),
        ("other_files", "run.zip"),
    ]


@settings(max_examples=100)
@given(st.randoms(use_true_random=False))
def test_a_changed_byte_never_changes_an_accepted_score(index, rng):
    data = bytearray(archive())
    anywhere = rng.randrange(len(data))
    in_the_directory = -rng.randint(1, 150)
    data[rng.choice([anywhere, in_the_directory])] = rng.randrange(256)
    report = check(index, bytes(data))
    assert report.problems or report.summary["passes"] == 48


def test_other_files_are_counted_but_not_named_or_read(index, run):
    [note] = check(index, {**run, "old/tests.json": b"{", "secret-plan.txt": b""}).notes
    assert "2 other entries" in note.message
    assert "secret" not in note.message
