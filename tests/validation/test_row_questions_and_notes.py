"""What the validator asks about a run's rows, and what it notes of them. All are made up."""

import pytest

from tests.support.harnesses import score_of, table
from tests.validation.test_content import (
    COUNT,
    MEAN_SCORE,
    OTHER,
    RUN,
    SCORE,
    codes,
    options,
    read,
    rows,
)

LATER = {"repeated_rows": "later"}
BLANKS_WRONG = {"blank_verdicts": "wrong"}
RIGHT = [row for row in RUN if row["right"] and row["category"] != 5]
WRONG = [row for row in RUN if not row["right"] and row["category"] != 5]
TICKS = table(rows(correct=lambda row: 1 if row["right"] else ""))


def note(report, code):
    [found] = [one for one in report.notes if one.code == code]
    return found


def asks(report):
    return [choice["ask"] for choice in report.choices]


def test_resumed_run_may_use_its_later_rows():
    written = rows(RIGHT[:4], pred="pending", correct=False) + rows()
    assert options(read(written)) == ("repeated_rows", ["later"])
    report = read(written, fields=LATER)
    assert report.summary["score"] == SCORE
    assert "replace 4 rows" in note(report, "rows_replaced").message


def test_last_row_counts_even_if_it_equals_the_first():
    written = rows() + rows(WRONG[:1], correct=True) + rows(WRONG[:1])
    assert read(written, fields=LATER).summary["score"] == SCORE


def test_later_row_replaces_only_its_own_pass():
    placeholders = rows([row for row in OTHER if row["right"]][:3], correct=False, trial=2)
    written = rows(trial=1) + placeholders + rows(OTHER, trial=2)
    assert read(written, fields=LATER).summary["score"] == MEAN_SCORE


def test_blanks_beside_ticks_may_count_as_wrong():
    assert asks(read(TICKS)) == ["blank_verdicts", "partial"]
    report = read(TICKS, fields=BLANKS_WRONG)
    assert report.summary["score"] == SCORE
    assert report.summary["items"] == COUNT
    assert note(report, "blanks_wrong").count == len(WRONG)


def test_leaving_the_blanks_out_does_not_give_full_marks_unasked():
    assert asks(read(TICKS, partial=True)) == ["blank_verdicts", "alike_verdicts"]
    assert read(TICKS, partial=True, fields=BLANKS_WRONG).summary["score"] == SCORE


def test_blank_in_one_pass_leaves_the_other_passes_as_they_are():
    ticks = {"correct": lambda row: 1 if row["right"] else ""}
    written = table(rows(trial=1, **ticks) + rows(OTHER, trial=2, **ticks))
    assert read(written, fields=BLANKS_WRONG).summary["score"] == MEAN_SCORE


def test_verdicts_that_all_say_right_are_left_to_the_screen():
    written = rows(correct=1, pred=lambda row: row["gold"] if row["right"] else "I don't know.")
    assert read(written).summary["screen"]["status"] == "suspect"


def test_question_about_alike_verdicts_tells_nothing_of_a_private_gold():
    right = read(rows(correct=0), quotes_release=False)
    wrong = read(rows(correct=0, pred="No idea"), quotes_release=False)
    assert right.problems
    assert right.problems == wrong.problems


def test_verdicts_that_all_say_wrong_are_scored_only_once_confirmed():
    written = rows(correct=0)
    assert options(read(written)) == ("alike_verdicts", ["real"])
    report = read(written, fields={"alike_verdicts": "real"})
    assert report.summary["score"] == 0
    assert "verdicts_alike" in codes(report.notes)


def test_site_with_a_judge_offers_to_ignore_verdicts_that_are_all_alike():
    written = rows(correct=0)
    assert options(read(written, takes_unjudged=True))[1] == ["real", "ignored"]
    report = read(written, takes_unjudged=True, fields={"alike_verdicts": "ignored"})
    assert "answers_only" in codes(report.notes)


def test_answers_that_are_all_wrong_score_nothing_without_a_question():
    assert read(rows(WRONG)).summary["score"] == 0


def test_unknown_answer_lists_the_known_ones():
    assert options(read(rows(), fields={"repeated_rows": "first"})) == ("repeated_rows", ["later"])


@pytest.mark.parametrize(
    "text", ["Error: 429", "[ERROR]", "openai.RateLimitError: slow down", "The API call failed."]
)
def test_error_messages_in_place_of_answers_are_noted(text):
    report = read(rows(pred=lambda row: text if row in WRONG[:7] else row["given"]))
    assert report.summary["score"] == SCORE
    assert note(report, "answers_failed").count == 7


def test_answer_about_an_error_is_no_failure():
    report = read(rows(pred=lambda row: f"Error handling, and {row['given']}"))
    assert "answers_failed" not in codes(report.notes)


@pytest.mark.parametrize("text", ["ERROR", "JUDGE_ERROR", "Error: the request timed out twice"])
def test_failed_verdicts_are_noted_and_count_as_wrong(text):
    report = read(rows(correct=lambda row: text if row in WRONG[:5] else row["right"]))
    assert report.summary["score"] == SCORE
    assert note(report, "verdicts_failed").count == 5


@pytest.mark.parametrize("listed", [RUN, RIGHT + WRONG], ids=["with its rows", "without them"])
def test_summary_may_count_the_unscored_category(listed):
    overall = sum(row["right"] for row in RUN) / len(RUN)
    assert 100 * overall != pytest.approx(score_of(RUN), abs=0.1)
    document = {"accuracy": overall, "total_questions": len(RUN), "rows": rows(listed)}
    assert "summary_differs" not in codes(read(document).notes)
    assert "summary_differs" in codes(read(document | {"accuracy": overall + 0.1}).notes)
