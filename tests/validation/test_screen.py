"""Holding recorded verdicts against the answers' text. Every run here is made up."""

import random
from string import ascii_lowercase

import pytest

from memboard.cli.output import print_verdict
from tests.support.questions import compiled, validated
from validation.questionsets.screen.chance import exceeds
from validation.questionsets.screen.refusals import is_refusal
from validation.questionsets.screen.words import has_any, plain, telling_words
from validation.registry import BENCHMARKS

COUNT = 100
_RANDOM = random.Random(1)
NAMES = ["".join(_RANDOM.choices(ascii_lowercase, k=8)) for _ in range(2 * COUNT)]
GOLDS = [f"the {name} shop" for name in NAMES[:COUNT]]
RIGHT = [f"She went to {name}." for name in NAMES[:COUNT]]
WRONG = [f"She went to {name}." for name in NAMES[COUNT:]]


def check(answers, verdicts=None, golds=GOLDS, kind="multi-session", ending=""):
    """Every verdict is true unless they are given."""
    ids = [f"q{number}{ending}" for number in range(len(answers))]
    questions = [
        {"question_id": key, "question_type": kind, "question": "She went where?", "answer": gold}
        for key, gold in zip(ids, golds, strict=False)
    ]
    verdicts = verdicts or [True] * len(answers)
    rows = [
        {"id": key, "answer": answer, "verdict": verdict}
        for key, answer, verdict in zip(ids, answers, verdicts, strict=True)
    ]
    report = validated("longmemeval", compiled("longmemeval", questions), rows)
    assert report.problems == []
    return report


def status(*arguments, **options):
    return check(*arguments, **options).summary["screen"]["status"]


def first(count):
    return [number < count for number in range(COUNT)]


MIXED = RIGHT[:60] + WRONG[60:]


def test_verdicts_that_follow_the_text_pass():
    report = check(MIXED, first(60))
    assert report.summary["screen"] == {"status": "passed"}
    assert report.notes == []


def test_a_lenient_judge_passes():
    assert status(MIXED, first(80)) == "passed"


def test_crediting_answers_unlike_the_gold_is_suspect():
    screen = check(MIXED).summary["screen"]
    assert screen == {"status": "suspect", "doubtful": [f"q{number}" for number in range(60, 100)]}


def test_a_suspect_run_keeps_its_score():
    assert check(MIXED).summary["score"] == 100


def test_the_note_gives_the_evidence_and_quotes_nothing():
    [note] = check(MIXED).notes
    assert note.code == "verdicts_suspect"
    assert "40 of 40 (100%)" in note.message
    assert "q60" in note.message
    assert not any(name in note.message for name in NAMES)


def test_at_most_fifty_questions_are_listed():
    assert len(check(WRONG).summary["screen"]["doubtful"]) == 50


@pytest.mark.parametrize(("unlike", "expected"), [(9, "passed"), (10, "suspect")])
def test_a_few_answers_are_no_evidence(unlike, expected):
    assert status(WRONG[:unlike] + RIGHT[unlike:]) == expected


def test_passes_over_one_question_count_once():
    answers = [[given, f"{given} Surely."] * 5 for given in WRONG[:5] + RIGHT[5:]]
    assert status(answers, [[1] * 10] * COUNT) == "passed"


@pytest.mark.parametrize("refusal", ["I don't know", "That isn’t mentioned.", "不知道", ""])
def test_crediting_refusals_is_suspect(refusal):
    report = check([refusal] * 10 + MIXED[10:], first(60))
    assert report.summary["screen"]["doubtful"] == [f"q{number}" for number in range(10)]


def test_one_refusal_for_every_question_is_suspect():
    assert status(["I am sorry, there is no information about that in my memory."] * COUNT) == (
        "suspect"
    )


def test_nonsense_is_suspect():
    assert status(NAMES[COUNT:]) == "suspect"


def test_a_refusal_may_be_the_gold():
    assert status(["I don't know"] * COUNT, golds=["That was not mentioned"] * COUNT) == "passed"


@pytest.mark.parametrize("options", [{"ending": "_abs"}, {"kind": "single-session-preference"}])
def test_questions_without_a_literal_gold_are_left_out(options):
    assert status(["I don't know"] * COUNT, **options) == "skipped"


def test_answers_that_are_nearly_all_the_gold_are_suspect():
    assert status([gold.upper() + "." for gold in GOLDS[:95]] + RIGHT[95:]) == "suspect"


def test_many_exact_answers_pass():
    assert status(GOLDS[:80] + RIGHT[80:]) == "passed"


def test_answers_that_all_quote_a_long_gold_are_suspect():
    golds = [f"to {gold} by the river" for gold in GOLDS]
    assert status([f"I think she went {gold}." for gold in golds], golds=golds) == "suspect"


def test_choices_may_all_be_exact():
    letters = list("ABCD" * 25)
    assert status(letters, golds=letters) == "passed"


def test_crediting_another_choice_is_suspect():
    assert status(list("BCDA" * 25), golds=list("ABCD" * 25)) == "suspect"


def test_a_sentence_may_mean_yes():
    assert status(RIGHT, golds=["Yes"] * COUNT) == "passed"


@pytest.mark.parametrize("dots", ["", "..."])
def test_answers_that_were_cut_short_are_skipped(dots):
    answers = [f"Step {number}: " + "she went somewhere " * 9 for number in range(COUNT)]
    report = check([answer[:100] + dots for answer in answers])
    assert report.summary["screen"] == {"status": "skipped"}
    assert [note.code for note in report.notes] == ["screen_skipped"]


def test_answers_in_another_script_are_skipped():
    assert status([f"她去了第{number}家商店" for number in range(COUNT)]) == "skipped"


def test_answers_in_another_language_are_skipped():
    names = NAMES[:30] + ["panadería"] * 70
    assert status([f"Ella fue ayer por la tarde hasta {name}" for name in names]) == "skipped"


def test_chinese_is_compared_without_spaces():
    places = [chr(0x4E10 + 2 * number) + chr(0x5E10 + number) for number in range(2 * COUNT)]
    golds = [f"{place}馆" for place in places[:COUNT]]
    answers = [f"她去了{place}。" for place in places[:60] + places[160:]]
    assert status(answers, first(60), golds) == "passed"
    assert status(answers, golds=golds) == "suspect"


def test_verdicts_alone_are_skipped():
    report = check([None] * COUNT)
    assert report.summary["screen"] == {"status": "skipped"}
    assert report.notes == []


def test_a_file_that_keeps_only_its_wrong_answers_is_skipped():
    assert status([""] * 60 + WRONG[60:], first(60)) == "skipped"


def test_a_benchmark_without_a_judge_is_not_screened():
    key = [{"id": "q01", "answers": ["Porto"], "sources": []}]
    report = validated("wirecat", compiled("wirecat", key), [{"id": "q01", "answer": "Faro"}])
    assert "screen" not in report.summary


def test_check_prints_the_screening(capsys):
    print_verdict(BENCHMARKS["longmemeval"], check(MIXED).verdict())
    lines = [line.split()[:2] for line in capsys.readouterr().out.splitlines()]
    assert ["Screen", "suspect:"] in lines


@pytest.mark.parametrize(
    ("answer", "gold", "shares"),
    [
        ("Three.", "3", True),
        ("2 times", "twice", True),
        ("About 1,300", "1300", True),
        ("16 GB", "16GB", True),
        ("On the 15th", "15", True),
        ("She hikes", "hiked", True),
        ("CAFE\u0301", "café", True),
        ("三次", "3", True),
        ("In 2023", "3", False),
        ("A party", "art", False),
        ("It is the sea", "It is the hill", False),
        ("\ud83d", "Porto", False),
    ],
)
def test_words_are_shared_in_any_spelling(answer, gold, shares):
    assert has_any(plain(answer), telling_words(plain(gold))) is shares


def test_a_guess_is_no_refusal():
    assert not is_refusal(plain("That is not stated, but it was probably her mother."))


def test_the_binomial_test_is_exact():
    # 18 or more heads in 20 have a chance of 0.0002, and 17 or more of 0.0013.
    assert exceeds(18, 20, 0.5)
    assert not exceeds(17, 20, 0.5)


def test_grades_are_screened_too():
    rows = [
        {"idx": number, "capability": "temporal", "question": "Where?", "answer": gold}
        for number, gold in enumerate(GOLDS)
    ]
    index = compiled("es-memeval", [{"id": "p", "questions": [{"id": "g", "questions": rows}]}])
    run = [{"id": f"p::g::{n}", "answer": given, "verdict": 2} for n, given in enumerate(MIXED)]
    assert validated("es-memeval", index, run).summary["screen"]["status"] == "suspect"


def test_ratings_of_retrieved_events_are_skipped():
    corpus = {"tests": [{"id": "T1", "test_type": "core", "user_query": "?"}]}
    test = {"test_id": "T1", "retrievals": {"own": [5]}, "verdicts": {"j1": {"own_rel": 7}}}
    report = validated("emo-bench", compiled("emo-bench", corpus), {"tests": [test]})
    assert report.summary["screen"] == {"status": "skipped"}
