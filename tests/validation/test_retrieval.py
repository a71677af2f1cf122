"""These tests cover the scoring of retrieved ids, on the two retrieval benchmarks."""

import pytest

from tests.support.questions import compiled, validated
from tests.support.retrieval import FOUND, LOCOMO, OTHERS, rows
from validation.benchmark import ReleaseError
from validation.limits import Limits

INDEX = compiled("locomo-retrieval", LOCOMO)
LONGMEMEVAL = [
    {"question_id": key, "question": f"What is {key}?", "answer": f"a {key}"}
    | {"question_type": "multi-session", "answer_session_ids": [f"answer_{key}"]}
    for key in ("aa11", "bb22", "cc33", "dd44_abs")
]


def read(content, **options):
    return validated("locomo-retrieval", INDEX, content, **options)


def read_sessions(content):
    key = "longmemeval-retrieval"
    return validated(key, compiled(key, LONGMEMEVAL), content)


def codes(entries):
    return [entry.code for entry in entries]


def test_turns_are_scored_on_the_questions_that_have_evidence():
    report = read({"accuracy": 0.99, "judge_model": "m1", "rows": rows(retrieved=FOUND)})
    assert report.summary["items"] == 4
    assert report.summary["score"] == 62.5
    assert report.summary["metrics"] == {
        "recall_all@5": 25,
        "recall_any@5": 50,
        "recall@5": 37.5,
        "recall_all@10": 50,
        "recall_any@10": 75,
        "recall@10": 62.5,
    }
    assert report.conditions == {"metric": ["recall@10"], "unit": ["turn"]}
    assert codes(report.notes) == ["questions_left_out"]


@pytest.mark.parametrize("spelling", ["session_{}", "D{}", "S{}", "session_{}_chunk_0"])
def test_sessions_are_scored_at_five(spelling):
    sessions = [[spelling.format(turn[1]) for turn in turns] for turns in FOUND]
    report = read(rows(top_sessions=sessions))
    assert report.summary["score"] == 37.5
    assert report.conditions == {"metric": ["recall@5"], "unit": ["session"]}


def test_every_way_of_writing_the_ids_gives_the_same_run():
    hits = [[{"dia_id": turn, "score": 0.5} for turn in turns] for turns in FOUND]
    lines = [f"conv-1_q{number},{' '.join(turns)}" for number, turns in enumerate(FOUND)]
    files = [
        rows(hits=hits),
        rows(results=[[{"id": "m1", "metadata": hit} for hit in found] for found in hits]),
        rows(retrieved=[[[turn, 0.5] for turn in turns] for turns in FOUND]),
        rows(got=FOUND),
        rows(top10=FOUND),
        rows(retrieved_top_2=[turns[:2] for turns in FOUND], retrieved=FOUND),
        {f"conv-1_q{number}": turns for number, turns in enumerate(FOUND)},
        "\n".join(["id,retrieved", *lines]).encode(),
    ]
    expected = read(rows(retrieved=FOUND)).content_sha256
    assert [read(file).content_sha256 for file in files] == [expected] * len(files)


def hits(turns, **more):
    return [{"dia_id": turn, **more} for turn in turns]


WRITINGS = {
    "named as bulk": lambda turns: {"context": turns},
    "inside bulk": lambda turns: {"retrieval": {"results": hits(turns)}},
    "some long rows": lambda turns: {"memories": hits(turns, text="word " * 210 * len(turns))},
    "ranked": lambda turns: {
        "hits": [{"source": turn, "rank": rank} for rank, turn in enumerate(turns)][::-1]
    },
    "padded": lambda turns: {"retrieved": turns + [None] * (len(turns) % 2)},
    "several turns in a hit": lambda turns: {
        "hits": [{"payload": {"dia_ids": turns[:2]}}, {"payload": {"dia_ids": turns[2:]}}]
    },
    "cell with scores": lambda turns: {
        "retrieved": str([(turn, 1 / rank) for rank, turn in enumerate(turns, 1)])
    },
    "one long step": lambda turns: {
        "steps": [{"retrieved": turns, "text": "word " * 250 * len(turns)}]
    },
    "underscores": lambda turns: {"retrieved": [turn.replace(":", "_") for turn in turns]},
    "a batch of one query": lambda turns: {"result": {"ids": [turns]}},
    "named as evidence": lambda turns: {"predicted_evidence": turns},
    "cell with arrows": lambda turns: {"retrieved": " > ".join(turns)},
}


@pytest.mark.parametrize("writing", WRITINGS)
def test_ids_keep_their_places_among_texts_and_scores(writing):
    file = [row | WRITINGS[writing](turns) for row, turns in zip(rows(), FOUND, strict=True)]
    metrics = read(file).summary["metrics"]
    assert (metrics["recall@5"], metrics["recall@10"]) == (37.5, 62.5)


def test_a_hit_without_an_id_takes_up_its_place():
    found = [[{"text": "A summary"}] * 4 + hits(["D1:1", "D2:2", *OTHERS])] * 6
    assert read(rows(retrieved=found)).summary["metrics"]["recall@5"] == 50


def test_a_list_that_cannot_be_read_does_not_count_as_empty():
    report = read(rows(retrieved=[["D1:1 " + "word " * 50], *FOUND[1:]]))
    assert codes(report.problems) == ["retrieval_missing"]


def test_a_copy_of_the_evidence_is_never_scored():
    assert codes(read(rows()).problems) == ["retrieval_missing"]
    assert read(rows(), fields={"retrieved": "evidence"}).status == "rejected"


def test_fields_that_differ_are_a_question():
    file = rows(retrieved=FOUND, reranked=[turns[::-1] for turns in FOUND])
    [choice] = read(file).choices
    assert [option["value"] for option in choice["options"]] == ["retrieved", "reranked"]
    assert read(file, fields={"retrieved": "reranked"}).summary["metrics"]["recall@5"] == 50


def test_two_systems_in_one_file_are_two_runs():
    file = rows(retrieved=FOUND, system=["a"] * 6)
    file += rows(retrieved=[["D1:1", *OTHERS]] * 6, system=["b"] * 6)
    assert codes(read(file).problems) == ["run_unclear"]
    assert read(file, run="b").summary["score"] == 50


def test_a_row_without_ids_stays_in_the_score():
    report = read(rows(retrieved=[None, [], *FOUND[2:]]))
    assert report.summary["items"] == 4
    assert report.summary["score"] == 12.5
    assert "nothing_retrieved" in codes(report.notes)


def test_longmemevals_own_log_is_read():
    def ranked(row):
        ids = ["other_1", "other_2"] + ["answer_aa11"] * (row["question_id"] == "aa11")
        return {"ranked_items": [{"corpus_id": one, "text": "Hello"} for one in ids]}

    report = read_sessions([row | {"retrieval_results": ranked(row)} for row in LONGMEMEVAL])
    assert (report.summary["passes"], report.summary["items"]) == (1, 3)
    assert not report.summary["ceiling"]


def test_a_run_with_nothing_but_evidence_is_a_ceiling():
    report = read_sessions([row | {"retrieved": row["answer_session_ids"]} for row in LONGMEMEVAL])
    assert report.summary["score"] == 100
    assert report.summary["ceiling"]
    assert report.conditions["variant"] == ["oracle"]


def test_the_answer_benchmark_names_the_retrieval_one():
    report = validated("locomo", compiled("locomo", LOCOMO), rows(retrieved=FOUND))
    assert "--benchmark locomo-retrieval" in report.problems[0].message


def test_questions_without_evidence_are_refused():
    with pytest.raises(ReleaseError, match="no evidence"):
        compiled("locomo-retrieval", [{"sample_id": "conv-1", "qa": LOCOMO[0]["qa"]}])


def test_a_hit_in_another_conversation_is_no_evidence():
    index = compiled("locomo-retrieval", [*LOCOMO, LOCOMO[0] | {"sample_id": "conv-2"}])
    file = rows(retrieved=[["conv-2/D1:1", "conv-1/D2:2", "conv-1/D3:3"]] * 6)
    assert validated("locomo-retrieval", index, file).summary["score"] == 50


@pytest.mark.parametrize("found", [["session_0", "session_1"], ["D1:0", "D1:1"]])
def test_ids_that_count_from_zero_are_not_scored(found):
    assert codes(read(rows(retrieved=[found] * 6)).problems) == ["retrieval_missing"]


@pytest.mark.parametrize("found", [["D1:1", *OTHERS, "D10:1"], ["D10:1", "D1:1", *OTHERS]])
def test_lists_that_are_sorted_by_id_get_a_note(found):
    assert "ids_sorted" in codes(read(rows(retrieved=[found] * 6)).notes)


@pytest.mark.parametrize("spelling", ["aa11/{}", "notes/{}.md", "{}_turn_{}", "{}#{}"])
def test_the_parts_of_a_session_take_one_place(spelling):
    sessions = ["other_1"] * 6 + ["answer_aa11"]
    found = [spelling.format(session, part) for part, session in enumerate(sessions)]
    report = read_sessions([row | {"retrieved": found} for row in LONGMEMEVAL])
    assert (report.summary["passes"], report.summary["items"]) == (1, 3)


def test_a_row_may_name_its_question_by_conversation_and_position():
    file = [
        {"sample_id": "conv-1", "qa_idx": position, "top_ids": turns}
        for position, turns in enumerate(FOUND)
    ]
    assert read(file).summary["score"] == 62.5


def test_retrieved_text_is_not_kept_whatever_its_name():
    file = rows(results=[hits(turns, text="word " * 4000) for turns in FOUND])
    assert read(file, limits=Limits(record_bytes=300_000)).summary["score"] == 62.5
