"""A second system in a run's rows leads to a question. All the examples are made up."""

import random

import pytest

from tests.support import harnesses
from tests.support.harnesses import disguise
from tests.validation.test_content import OTHER, RUN, SCORE, answers, key_of, options, read, rows


def readings(content, run="", **fields):
    """Yield the accepted reports that the offered options lead to."""
    report = read(content, run=run, fields=fields)
    if report.summary:
        yield report
    for choice in report.choices:
        assert choice["ask"] not in fields
        for option in choice["options"]:
            yield from readings(content, **{"run": run, **fields, choice["ask"]: option["value"]})


def marks(report):
    """The two systems' totals could be equal. Twins may swap, so they are sorted within groups."""
    return sorted((one.group, one.id.partition("_")[0], one.score) for one in report.outcomes)


def test_second_system_under_any_name_never_gives_its_score_unasked():
    plain = read(rows())
    assert marks(plain) != marks(read(rows(OTHER)))
    for seed in range(100):
        content = disguise(RUN, random.Random(seed), second=OTHER)
        assert read(content).summary is None, seed
        own = (one for one in readings(content) if marks(one) == marks(plain))
        assert any(set(answers(one)) <= set(answers(plain)) for one in own), seed


@pytest.mark.parametrize("form", ["{}_{}", "{}.{}", "{1}_{0}"])
@pytest.mark.parametrize("name", ["llm", "judge", "model", "final", "hybrid_search", ""])
@pytest.mark.parametrize("score", ["correct", "score", "rating", "f1"])
def test_second_system_is_noticed_however_it_is_named_and_scored(form, name, score):
    written = [
        harnesses.nested(
            {
                "qid": key_of(own),
                form.format(name, "response").strip("._"): own["given"],
                form.format(name, score).strip("._"): own["right"] / (1 + (score != "correct")),
                form.format("base", "response"): other["given"],
                form.format("base", "correct"): other["right"],
            }
        )
        for own, other in zip(RUN[:12], OTHER, strict=False)
    ]
    report = read(written)
    assert report.summary is None
    assert report.choices


@pytest.mark.parametrize("name", ["context", "retrieval", "hybrid_search"])
@pytest.mark.parametrize("mark", ["ok", "score", "zzz"])
def test_second_system_is_noticed_though_no_word_says_answer_or_verdict(name, mark):
    written = [
        {**row, name: {"text": other["given"], mark: other["right"]}}
        for row, other in zip(rows(), OTHER, strict=True)
    ]
    assert f"{name}.{mark}" in options(read(written))[1]


@pytest.mark.parametrize(
    "more",
    [
        {"retrieval": lambda row: {"text": row["gold"] * row["right"], "hit": row["right"]}},
        {"judge_score": lambda row: 0.2 + 0.7 * row["right"]},
        {"f1": lambda row: row["number"] / 30},
        {"context_text": lambda row: f"See {row['gold']}", "context_score": 0.7},
        {"answer_prompt": lambda row: f"Use {row['gold']}", "answer_f1": 0.7},
        {"raw_response": lambda row: f"Thinking. {row['given']}", "raw_score": 0.7},
    ],
)
def test_further_scores_of_one_system_raise_no_question(more):
    written = rows(judge_response=lambda row: f"The gold is {row['gold']}.", **more)
    assert read(written).summary["score"] == SCORE
