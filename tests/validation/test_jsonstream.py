"""Whatever shortcut the reader takes, it gives what a plain reading gives."""

import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.readings import HINTS, REJECTED, in_chunks, plainly, streamed
from validation.findings import Fault
from validation.jsonstream import MemberReader, read_entries, reader, repeats, shortcuts
from validation.limits import Limits

REPEATED = {
    "model": "m",
    "tools": [{"name": f'tool "{n}"\\', "description": "é" * 30} for n in range(4)],
}
PROMPT = 'Say "é \\ 🐬" {now}\n' * 12
TRICKY = [
    '"',
    "\\",
    '\\"',
    "}",
    "]",
    '},{"persona":',
    '"settings":{',
    "\ud83d",
    "🐬",
    "\0",
    "é",
    ",",
]
texts = st.lists(st.sampled_from(TRICKY) | st.text(max_size=4), max_size=4).map("".join)
keys = st.sampled_from(["persona", "messages", "settings", 'a"settings', "x"]) | texts
scalars = (
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | texts
)
values = st.recursive(
    scalars | st.just(REPEATED),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3),
    max_leaves=8,
)
prompts = st.builds(lambda end: {"role": "system", "content": PROMPT + end}, texts)
replies = st.fixed_dictionaries({"content": values, "settings": st.just(REPEATED) | values})
messages = st.lists(prompts | replies, max_size=3)
records = st.fixed_dictionaries({"persona": texts, "messages": messages}) | values
documents = st.fixed_dictionaries(
    {"settings": values, "tests": st.lists(records, max_size=5), "cost": values}
)
styles = st.sampled_from(
    [{}, {"indent": 1}, {"separators": (",", ":")}, {"sort_keys": True}, {"ensure_ascii": False}]
)
TYPOS = [
    b"",
    b'"',
    b"\\",
    b",",
    b"{",
    b"}",
    b"[",
    b"]",
    b":",
    b" ",
    b"\x0c",
    b"\xff",
    b"1e999",
    b"NaN",
    b'"x":1,',
    b"0",
]


@pytest.fixture(autouse=True, scope="module")
def small_scale():
    """So that these small chunks and prompts are treated as large ones are."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(reader, "BRIDGE", 90)
        patch.setattr(repeats, "SHORTEST_OPENING", 200)
        yield


def encoded(document, style, encoding="utf-8"):
    return json.dumps(document, **style).encode(encoding, "surrogatepass")


@settings(max_examples=150)
@given(
    documents,
    styles,
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"]),
    st.integers(1, 3000),
)
def test_generated_documents_read_the_same(document, style, encoding, size):
    data = encoded(document, style, encoding)
    assert plainly(data) != REJECTED
    assert streamed(in_chunks(data, size)) == plainly(data)


@settings(max_examples=150)
@given(documents, styles, st.randoms(use_true_random=False), st.integers(3, 9))
def test_mutated_documents_get_the_same_verdict(document, style, rng, nesting):
    data = encoded(document, style)
    for _ in range(8):
        at = rng.randrange(len(data))
        mutant = data[:at] + rng.choice(TYPOS) + data[at + rng.choice((0, 1, 1, 5)) :]
        chunks = in_chunks(mutant, rng.randint(20, 4000))
        assert streamed(chunks, nesting) == plainly(mutant, nesting)


@given(
    st.lists(st.fixed_dictionaries({"persona": texts, "messages": messages}), max_size=5),
    styles,
    st.integers(1, 900),
)
def test_rows_read_the_same_as_a_list_or_one_after_another(rows, style, size):
    texts = [encoded(row, style) for row in [{"first": 1}, *rows]]
    for data in (b"[%b]" % b",".join(texts), b"\r\n\n".join(texts)):
        entries = read_entries(iter(in_chunks(data, size)), Limits(), HINTS, sequence=True)
        values = [entry.value for entry in entries]
        assert ascii(values[1:]) == ascii(list(map(json.loads, texts[1:])))


@given(st.lists(records, max_size=4), styles, st.randoms(use_true_random=False), st.integers(3, 9))
def test_mutated_lists_get_the_same_verdict_wherever_a_chunk_ends(rows, style, rng, nesting):
    def read(chunks):
        try:
            entries = list(
                read_entries(iter(chunks), Limits(nesting=nesting), HINTS, sequence=True)
            )
        except Fault:
            return REJECTED
        if any(entry.fault for entry in entries):
            return REJECTED
        return ascii([entry.value for entry in entries])

    data = encoded(rows, style)
    at = rng.randrange(1, len(data))
    mutant = data[:at] + rng.choice(TYPOS) + data[at + rng.choice((0, 1)) :]
    for text in (data, data + b" ]", mutant):
        expected = plainly(text, nesting, list)
        cuts = [at + 1 for at, byte in enumerate(text) if byte == ord("]")]
        for cut in (0, *cuts):
            assert read([text[:cut], text[cut:]]) == expected


def sample(count=3):
    record = {
        "persona": 'a\\"}',
        "messages": [{"content": [{}, {"persona": 1e22}], "settings": REPEATED}] * 2,
    }
    plain = {"persona": "é🐬", "messages": [{"content": -0.0, "settings": REPEATED}]}
    return {"tests": [record, *[plain] * count], "cost": 12.5}


@pytest.mark.parametrize("style", [{"ensure_ascii": False}, {"indent": 1}])
def test_every_chunk_boundary(style):
    data = encoded(sample(), style)
    assert {streamed([data[:at], data[at:]]) for at in range(len(data))} == {plainly(data)}


def test_every_cut_and_every_lost_byte():
    data = encoded(sample(), {"separators": (",", ":"), "ensure_ascii": False})
    for at in range(len(data)):
        assert streamed([data[:at]]) == REJECTED
        mutant = data[:at] + data[at + 1 :]
        assert streamed([mutant]) == plainly(mutant)


def test_repeated_objects_are_really_skipped():
    entries = read_entries(iter([encoded(sample(10), {})]), Limits(), HINTS)
    shared = [entry.value["messages"][0]["settings"] for entry in entries if entry.position]
    assert len({id(settings) for settings in shared[:-1]}) == 1


def prompted(**style):
    ends = ["day 1", "day 2", "\ud83d", "\udc2c", "", '"', "day 3", "day 4"]
    records = [
        {"persona": "", "messages": [{"role": "system", "content": PROMPT + end}]} for end in ends
    ]
    return encoded({"tests": records}, style)


@pytest.mark.parametrize(
    "style", [{}, {"indent": 2}, {"separators": (",", ":"), "ensure_ascii": False}]
)
def test_shared_start_of_system_prompts_is_really_skipped(style, monkeypatch):
    parsed = []
    parse = shortcuts.parse_fast

    def record_and_parse(text):
        parsed.append(text)
        return parse(text)

    monkeypatch.setattr(shortcuts, "parse_fast", record_and_parse)
    data = prompted(**style)
    assert plainly(data) != REJECTED
    assert streamed([data]) == plainly(data)
    assert [text.count(b"Say") for text in parsed] == [12, 0, 0, 0, 0, 0, 0]


@pytest.mark.parametrize("typo", [b"", b'"', b"\\", b"\xff"])
def test_a_typo_anywhere_among_skipped_prompts(typo):
    data = prompted(ensure_ascii=False)
    for at in range(len(data)):
        mutant = data[:at] + typo + data[at + 1 :]
        assert streamed([mutant]) == plainly(mutant)


def test_a_fault_is_located_at_the_same_byte_wherever_chunks_end():
    data = encoded(sample(6), {})
    at = data.rindex(b"-0.0")
    for size in range(100, 900, 7):
        with pytest.raises(Fault, match=f"at byte {at:,},"):
            list(read_entries(iter(in_chunks(data[:at] + b"?" + data[at:], size)), Limits(), HINTS))


@pytest.mark.parametrize(("nesting", "accepted"), [(8, True), (7, False)])
def test_a_skipped_object_still_counts_its_depth(nesting, accepted):
    shallow = {"persona": "", "settings": REPEATED}
    deep = {"persona": "", "x": [{"settings": REPEATED}]}
    data = encoded({"tests": [shallow, shallow, deep, shallow]}, {})
    assert (streamed([data], nesting) != REJECTED) is accepted


@pytest.mark.parametrize(
    "value",
    [
        b"1" * 4300,
        b"1" * 4301,
        b"-" + b"1" * 4300,
        b"1" * 4301 + b".5e-4300",
        b"1e999",
        b"-1e999",
        b"1e-999",
        b"Infinity",
        b"-0",
        b"01",
        b"1.",
        b"tru",
        b"\xef\xbb\xbf1",
        b'"\\ud83d"',
        b'"\xed\xa0\x80"',
        b'"\t"',
        b'{"a":1,"\\u0061":2}',
        b"[1,]",
        b"[" * 125 + b"]" * 125,
        b"[" * 126 + b"]" * 126,
        b"[" * 5000,
    ],
    ids=lambda value: repr(value[:12] + b"..%d" % len(value)),
)
def test_edges_where_fast_parsers_differ(value):
    for data in (
        b'{"tests":[{"persona":%b},{"persona":1}]}' % value,
        b'{"tests":[%b]}' % value,
        b'{"a":%b}' % value,
    ):
        assert streamed([data]) == plainly(data)


def test_text_that_repeats_between_files_is_parsed_once_and_hides_no_fault():
    members = MemberReader(Limits(), HINTS)
    settings = {"tools": [{"name": f"tool {number}"} for number in range(50)]}

    def read(text):
        return members.read(io.BytesIO(text.encode()), {"settings", "row"})

    def saved(number):
        system = {"role": "system", "content": f"{'Be brief. ' * 300}{number}"}
        row = {"id": number, "messages": [system, {"settings": settings}]}
        return {"settings": settings, "row": row}

    files = [read(json.dumps(saved(number))) for number in range(4)]
    assert files == [saved(number) for number in range(4)]
    assert files[3]["settings"] is files[0]["settings"]
    whole = json.dumps(saved(4))
    for faulty in (whole[:-1], whole + "}", whole[:-1] + ', "row": 1}'):
        with pytest.raises(Fault):
            read(faulty)
