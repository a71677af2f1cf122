"""`memboard compare`, and telling a benchmark from its release."""

import json
import random
import subprocess
import sys

import pytest

from memboard.cli import main
from tests.support import retrieval
from tests.support.judged_runs import answers_file, write_questions
from tests.support.recall import results, write_recall
from tests.support.runs import archive
from validation.comparison.answer import usage_of
from validation.comparison.pairing import Pairing, Side
from validation.registry import BENCHMARKS
from validation.report import ItemOutcome, Line

MARKUP = "<script>alert(1)</script> & <b>bold</b>"


@pytest.fixture
def compare(tmp_path, capsys):
    """Compare two files' contents, and return the exit code and what was printed."""
    recall = write_recall(tmp_path / "recall")

    def run(baseline, new, *options, release=recall):
        (tmp_path / "old.csv").write_bytes(baseline)
        (tmp_path / "new.csv").write_bytes(new)
        files = [tmp_path / "old.csv", tmp_path / "new.csv"]
        code = main(list(map(str, ["compare", *files, "--release", release, *options])))
        printed = capsys.readouterr().out
        return code, json.loads(printed) if "--json" in options else printed

    return run


def test_difference_is_the_run_less_the_baseline_overall_and_in_each_group(compare):
    odd_ones_lost = [number for number in range(40) if number % 2 == 0 or number > 24]
    code, answer = compare(results(range(40)), results(odd_ones_lost), "--json")
    assert code == 0
    assert answer["worse"]
    assert answer["difference"] == pytest.approx(-20)
    assert answer["p_value"] == pytest.approx(2 / 2**12)
    assert answer["questions"] == 60
    assert answer["regressed"] == [f"q{number}" for number in range(1, 24, 2)]
    assert answer["improved"] == []
    assert answer["identical_answers"] == 48
    found = [(each["name"], each["difference"], each["finding"]) for each in answer["groups"]]
    assert found == [("even", 0, "within noise"), ("odd", pytest.approx(-40), "worse")]


@pytest.mark.parametrize(("right", "code"), [(range(20), 3), (range(38), 0), (range(60), 0)])
def test_only_a_fall_of_more_than_noise_fails(compare, right, code):
    assert compare(results(range(40)), results(right), "--fail-if-worse")[0] == code


def test_a_subset_is_compared_on_the_shared_questions(compare):
    code, printed = compare(results(range(40)), results(range(10), size=30), "--fail-if-worse")
    assert code == 3
    assert "66.67 points lower on the 30 questions that both have" in printed
    assert "not run the same way" not in printed


def test_too_few_shared_questions_do_not_pass(compare):
    few = results(range(2), size=5)
    assert compare(results(range(40)), few, "--fail-if-worse")[0] == 2
    assert compare(results(range(5), size=5), few, "--fail-if-worse")[0] == 2


def test_sessions_neither_pass_nor_fail_against_turns(compare, tmp_path):
    release = tmp_path / "locomo.json"
    release.write_text(json.dumps(retrieval.LOCOMO))
    sessions = [[turn.partition(":")[0] for turn in found] for found in retrieval.FOUND]
    files = [
        json.dumps(retrieval.rows(retrieved=ids)).encode() for ids in (retrieval.FOUND, sessions)
    ]
    options = ["--benchmark", "locomo-retrieval"]
    assert compare(*files, *options, "--json", release=release)[1]["failures"] == {}
    assert compare(*files, *options, "--fail-if-worse", release=release)[0] == 2
    assert compare(files[0], files[0], *options, "--fail-if-worse", release=release)[0] == 0


def test_only_a_comparison_that_could_fail_is_said_to_pass(compare, tmp_path):
    summary = tmp_path / "summary.md"
    assert "Passed" not in compare(results(), results(), "--markdown", summary)[1]
    assert "Passed" not in summary.read_text()
    assert "Passed." in compare(results(), results(), "--fail-if-worse")[1]


def test_an_earlier_summary_does_not_outlast_a_rejection(compare, tmp_path):
    summary = tmp_path / "summary.md"
    compare(results(), results(), "--markdown", summary, "--fail-if-worse")
    assert "Passed" in summary.read_text()
    assert compare(results(), b"no table", "--markdown", summary)[0] == 1
    assert summary.read_text() == ""


def test_running_only_the_failed_questions_again_is_pointed_out(compare):
    _, printed = compare(results(range(40)), results(range(50)))
    assert "identical on 50 of 60 questions" in printed
    assert "gain is inflated" in printed
    assert "inflated" not in compare(results(range(40)), results(range(50), voice="New"))[1]


def test_two_systems_in_one_file_each_take_their_own_fields(compare):
    old = results(range(40)).decode().splitlines()[1:]
    new = results(range(55), voice="New").decode().splitlines()[1:]
    lines = [f"{ours},{theirs.partition(',')[2]}" for ours, theirs in zip(old, new, strict=True)]
    both = "\n".join(["id,a_answer,a_correct,b_answer,b_correct", *lines]).encode()

    code, printed = compare(both, both, "--fail-if-worse")
    assert code == 1
    assert "--baseline-run a" in printed

    by_fields = ["--baseline-map", "verdict=a_correct", "--map", "verdict=b_correct"]
    for choices in (["--baseline-run", "a", "--run", "b"], by_fields):
        _, answer = compare(both, both, *choices, "--json")
        assert answer["difference"] == pytest.approx(25)
        assert answer["identical_answers"] == 0


def test_a_different_judge_is_named(compare, tmp_path):
    def judged_by(judge):
        rows = [json.loads(line) for line in answers_file(12).splitlines()]
        return json.dumps({"metadata": {"judge_model": judge}, "results": rows}).encode()

    release = write_questions(tmp_path, 12)
    _, answer = compare(judged_by("gpt-4o"), judged_by("gpt-5"), "--json", release=release)
    assert answer["differing"] == ["Judge model: gpt-5 against gpt-4o"]
    assert "not run the same way" in answer["sentence"]
    _, same = compare(judged_by("gpt-4o"), judged_by("openai/GPT-4o"), "--json", release=release)
    assert same["differing"] == []


def test_page_holds_each_changed_question_whole_and_as_text(compare, tmp_path):
    long_answer = f"{MARKUP} {'and so on ' * 500}It"
    page = tmp_path / "page.html"
    compare(results(range(40)), results(range(37), voice=long_answer), "--html", page)
    html = page.read_text()
    assert html.count('<article class="change">') == 3
    assert "What is kept in box 39?" in html
    assert html.count("and so on") == 3 * 500
    assert "&lt;script&gt;alert(1)" in html
    assert "<script" not in html
    assert "<link" not in html


def test_an_input_is_never_overwritten(compare, tmp_path):
    assert compare(results(), results(), "--markdown", tmp_path / "old.csv")[0] == 2
    assert (tmp_path / "old.csv").read_bytes() == results()


def test_dolphinbench_page_shows_calls_and_the_failed_check_without_django(
    tmp_path, release_folder
):
    (tmp_path / "old.zip").write_bytes(archive((19, 19, 19)))
    (tmp_path / "new.zip").write_bytes(archive((8, 8, 8)))
    script = (
        "import sys; from memboard.cli import main\n"
        "code = main(sys.argv[1:]); sys.exit(9 if 'django' in sys.modules else code)"
    )
    arguments = ["compare", "old.zip", "new.zip", "--release", release_folder, "--fail-if-worse"]
    outputs = ["--html", "page.html", "--markdown", "summary.md"]
    done = subprocess.run([sys.executable, "-c", script, *arguments, *outputs], cwd=tmp_path)
    assert done.returncode == 3
    html = (tmp_path / "page.html").read_text()
    assert ">Call</dt>" in html
    assert ">Check, fails</dt>" in html
    assert "55.00 points lower" in (tmp_path / "summary.md").read_text()


def test_ten_groups_of_equal_systems_rarely_raise_any_alarm():
    rng = random.Random(1)

    def side():
        items = [ItemOutcome(str(n), str(n % 10), rng.random() < 0.6) for n in range(600)]
        return Side("A run", {}, items)

    pairings = [Pairing(BENCHMARKS["locomo"], side(), side()) for _ in range(200)]
    alarms = [any(each.difference.is_significant for each in one.groups) for one in pairings]
    assert sum(alarms) <= 0.06 * len(pairings)


def paired(*sides):
    return Pairing(BENCHMARKS["locomo"], *sides)


@pytest.mark.parametrize(
    ("ours", "theirs", "count"), [("aaa", "a", 1), ("ab", "ba", 1), ("aab", "a", 0)]
)
def test_answers_are_identical_whatever_the_order_or_number_of_passes(ours, theirs, count):
    def side(answers):
        lines = [Line("Answer", answer) for answer in answers]
        return Side("A run", {}, [ItemOutcome("q", "all", 1)], {"q": lines})

    assert len(paired(side(ours), side(theirs)).identical) == count


def test_a_rounding_error_is_no_change():
    sides = [Side("A run", {}, [ItemOutcome("q", "all", score)]) for score in (0.1 * 3 / 3, 0.1)]
    assert paired(*sides).improved == []
    assert paired(*sides[::-1]).regressed == []


def test_wrong_answers_are_sorted_by_evidence_only_if_both_runs_are():
    def side(failure):
        return Side("A run", {}, [ItemOutcome("q", "all", 0, failure)])

    with_ids = side("Wrong with all evidence retrieved")
    assert paired(with_ids, side("Judge said no")).failures == [("Judge said no", 1, 1)]
    assert paired(with_ids, with_ids).failures == [("Wrong with all evidence retrieved", 1, 1)]


@pytest.mark.parametrize(
    ("ids", "passes", "shown"), [("a", 1, True), ("ab", 1, False), ("a", 3, False)]
)
def test_total_costs_are_compared_only_for_the_same_work(ids, passes, shown):
    def side(ids, passes):
        summary = {"total_cost_usd": 2.0, "pass_scores": [100] * passes}
        return Side("A run", summary, [ItemOutcome(key, "all", 1) for key in ids])

    assert ("total_cost_usd" in usage_of(paired(side(ids, passes), side("a", 1)))) == shown


def test_check_tells_the_benchmark_from_the_release(tmp_path, capsys):
    (tmp_path / "run.jsonl").write_bytes(answers_file(12))
    arguments = ["check", str(tmp_path / "run.jsonl"), "--json", "--release"]
    assert main([*arguments, str(write_questions(tmp_path, 12))]) == 0
    assert json.loads(capsys.readouterr().out)["summary"]["items"] == 12
    assert main([*arguments, str(tmp_path / "run.jsonl")]) == 2
    assert "--benchmark" in capsys.readouterr().err
