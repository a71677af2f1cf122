"""Reading any harness's file by its content. All the examples are made up."""

import json
import random

import pytest

from tests.support import costly, harnesses
from tests.support.harnesses import disguise, make_release, make_run, score_of, table
from tests.support.questions import compiled, lines, validated
from validation.dolphinbench.demo import pack

RELEASE = make_release(20)
INDEX = compiled("locomo", RELEASE)
RUN = make_run(RELEASE)
OTHER = make_run(RELEASE, seed=1)
SCORE = pytest.approx(score_of(RUN))
OTHER_SCORE = pytest.approx(score_of(OTHER))
MEAN_SCORE = pytest.approx((score_of(RUN) + score_of(OTHER)) / 2)
COUNT = len(INDEX["questions"])


def read(content, **options):
    return validated("locomo", INDEX, content, **options)


def key_of(row):
    return f"{row['name']}_q{row['number']}"


def rows(run=RUN, **more):
    """Each of `more` is a value, or a function of the row."""
    return [
        {
            "qid": key_of(row),
            "pred": row["given"],
            "correct": row["right"],
            **{name: value(row) if callable(value) else value for name, value in more.items()},
        }
        for row in run
    ]


def without(name, written):
    return [{key: value for key, value in row.items() if key != name} for row in written]


def as_lines(written):
    return lines(written).encode()


def options(report):
    [choice] = report.choices
    return choice["ask"], [option["value"] for option in choice["options"]]


def codes(entries):
    return [entry.code for entry in entries]


def answers(report):
    return [line.text for one in report.outcomes for line in one.lines if line.label == "Answer"]


def test_disguised_run_gets_its_score_or_a_question_and_never_another_score():
    plain = read(rows()).summary
    read_at_once = 0
    for seed in range(250):
        content = disguise(RUN, random.Random(seed))
        report = read(content)
        read_at_once += not report.problems
        if report.problems:
            ask, offered = options(report)
            assert ask == "verdict", seed
            [verdict] = set(offered) & set(harnesses.FIELD_NAMES["right"])
            report = read(content, fields={"verdict": verdict})
        assert report.summary["score"] == SCORE, seed
        assert report.summary["items"] == COUNT, seed
        assert report.summary["metrics"]["f1"] == pytest.approx(plain["metrics"]["f1"]), seed
    assert read_at_once > 150


def positions(name):
    own = [row for row in RUN if row["name"] == name]
    return without("qid", rows(own, question_index=lambda row: row["number"]))


SHAPES = {
    "keyed by id": {row.pop("qid"): row for row in rows()},
    "keyed by position": {"results": dict(enumerate(rows()))},
    "verdicts alone": {"labels": {key_of(row): row["right"] for row in RUN}},
    "a file for each question": pack({f"{row['qid']}.json": row for row in rows()}),
    "a summary line": lines([{"kind": "header"}, *rows(), {"correct": 38, "total": 63}]),
    "listed twice": rows() + rows(),
    "failures listed again": {"all": rows(), "wrong": [x for x in rows() if not x["correct"]]},
    "retried after an error": rows(correct=None)[:9] + rows(),
    "two numbers": without("qid", rows(conv=lambda x: x["position"], q_idx=lambda x: x["number"])),
    "counted from 1": rows(qid=lambda row: f"c{row['position'] + 1}-{row['number'] + 1}"),
    "wrong ids beside the text": rows(
        qid=lambda row: f"{row['name']}_q{row['number'] + 1}", question=lambda row: row["question"]
    ),
    "an instruction after the text": rows(
        qid=0, q=lambda row: row["question"] + " Give a date." * (row["category"] == 2)
    ),
    "the judge's reply": without(
        "correct",
        rows(judge_raw=lambda row: json.dumps({"label": "CORRECT" if row["right"] else "WRONG"})),
    ),
    "a rubric": rows(criteria=[{"passed": True}, {"passed": False}]),
    "under a system's name": [
        {"qid": row["qid"], "full_context": {"answer": row["pred"], "correct": row["correct"]}}
        for row in rows()
    ],
    "verdicts with exponents": table(rows(correct=lambda row: f"{row['right']:.2E}")),
    "a total under the table": table([*rows(), {"qid": "Total", "correct": 38}]),
    "units under the header": table([{"qid": "", "pred": "(text)", "correct": "0/1"}, *rows()]),
    "positions in a conversation's object": [
        {"sample_id": name, "results": positions(name)} for name in harnesses.NAMES
    ],
    "positions in an object with an id": [
        {"id": name, "results": positions(name)} for name in harnesses.NAMES
    ],
    "positions beside metadata": [
        {"metadata": {"sample_id": name}, "results": positions(name)} for name in harnesses.NAMES
    ],
    "positions in a conversation's table": pack(
        {f"{name}.csv": table(positions(name)).encode() for name in harnesses.NAMES}
    ),
    "positions under a conversation's key": {name: positions(name) for name in harnesses.NAMES},
    "positions under a conversation's number": {
        "conversations": {number: positions(name) for number, name in enumerate(harnesses.NAMES)}
    },
    "positions in a conversation's file": pack(
        {f"out/{name}_results.json": positions(name) for name in harnesses.NAMES}
    ),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_rows_may_sit_anywhere(shape):
    report = read(SHAPES[shape])
    assert report.problems == []
    assert report.summary["score"] == SCORE
    assert report.summary["items"] == COUNT


def test_bare_numbers_as_keys_are_not_taken_for_conversations():
    written = {number: positions(name) for number, name in enumerate(harnesses.NAMES, 1)}
    assert read(written).summary is None


def test_system_whose_name_sounds_like_retrieval_is_a_run():
    written = [
        {
            "qid": own["qid"],
            "hybrid_search_answer": own["pred"],
            "hybrid_search_correct": own["correct"],
            "baseline_answer": other["pred"],
            "baseline_correct": other["correct"],
        }
        for own, other in zip(rows(), rows(OTHER), strict=True)
    ]
    assert options(read(written)) == ("run", ["hybrid_search", "baseline"])
    assert read(written, run="hybrid_search").outcomes == read(rows()).outcomes


def test_second_list_whose_verdicts_have_no_telling_name_is_asked_about():
    mine = without("correct", rows(ok=lambda row: row["right"]))
    written = {"mine": mine, "baseline": rows(OTHER)}
    assert options(read(written)) == ("verdict", ["correct", "ok"])
    assert read(written, fields={"verdict": "ok"}).outcomes == read(rows()).outcomes


def fields_of(row):
    return {"answer": row["given"], "correct": row["right"]}


HIDDEN = {
    "in a file whose fields sound like retrieval": pack(
        {
            "a.json": [
                {"qid": key_of(row), "search_said": row["given"], "search_ok": row["right"]}
                for row in RUN
            ],
            "b.json": rows(OTHER),
        }
    ),
    "scored in fractions": [
        {"qid": key_of(own), "ours": {"pred": own["given"], "score": 0.5}, "base": fields_of(other)}
        for own, other in zip(RUN, OTHER, strict=True)
    ],
    "in a list in each row": [
        {**other, "others": [{"who": name, **fields_of(own)} for name in ("ours", "ours2")]}
        for own, other in zip(RUN, rows(OTHER), strict=True)
    ],
}


@pytest.mark.parametrize("shape", HIDDEN)
def test_system_that_is_easy_to_overlook_leads_to_a_question(shape):
    assert read(HIDDEN[shape]).choices


def test_seeds_that_draw_different_questions_are_runs():
    written = rows(RUN[:36], seed=1) + rows(OTHER[30:], seed=2)
    assert options(read(written)) == ("run", ["pass 1", "pass 2"])
    assert read(written, run="pass 2").outcomes == read(rows(OTHER[30:])).outcomes


def test_ids_that_skip_the_unscored_questions_are_counted_so():
    scored = [row for row in RUN if row["category"] != 5]
    renumbered = [{**row, "number": row["number"] - (row["number"] > 5)} for row in scored]
    written = rows(renumbered, qid=lambda row: f"{row['name']}-{row['number']}")
    assert read(written).outcomes == read(rows()).outcomes


def test_report_says_which_fields_it_read():
    evidence = read(rows(answer=lambda row: row["gold"])).evidence
    assert evidence["Fields read"] == "id=qid, gold=answer, answer=pred, verdict=correct"
    assert RUN[0]["given"] in evidence["Sample row"]


def test_gold_is_never_taken_for_the_answer():
    report = read(without("pred", rows(answer=lambda row: row["gold"])))
    assert "f1" not in report.summary["metrics"]


def test_empty_answers_give_no_f1():
    assert "f1" not in read(rows(pred="")).summary["metrics"]


def test_verdicts_that_disagree_are_asked_about():
    written = rows(judge={"label": "WRONG"})
    assert options(read(written)) == ("verdict", ["correct", "judge.label"])
    assert read(written, fields={"verdict": "correct"}).summary["score"] == SCORE
    assert read(written, fields={"verdict": "judge.label"}).summary["score"] == 0


def test_answers_that_differ_are_asked_about():
    written = rows(response=lambda row: f"Well, {row['number']}")
    assert options(read(written)) == ("answer", ["pred", "response"])
    assert answers(read(written, fields={"answer": "response"}))[0] == "Well, 0"


def test_field_that_is_not_there_lists_those_that_are():
    report = read(rows(), fields={"verdict": "grade"})
    assert codes(report.problems) == ["field_unknown"]
    assert options(report) == ("verdict", ["qid", "pred", "correct"])


def test_heading_of_a_table_may_be_mapped_as_it_is_written():
    written = table(without("correct", rows(**{"My Mark": lambda row: row["right"]})))
    assert read(written, fields={"verdict": "My Mark"}).summary["score"] == SCORE


def test_fraction_is_no_verdict():
    report = read(without("correct", rows(llm_score=lambda row: row["number"] % 3 / 2)))
    assert codes(report.problems) == ["file_unjudged"]
    assert "llm_score" in report.problems[0].message
    assert report.choices == []


@pytest.mark.parametrize(
    "flag",
    [{"hit": lambda row: row["right"]}, {"accuracy": lambda row: row["gold"] in row["given"]}],
    ids=["retrieval hit", "string match"],
)
def test_flag_that_is_no_judgment_is_only_offered(flag):
    report = read(without("correct", rows(**flag)))
    assert codes(report.problems) == ["file_unjudged"]
    assert options(report) == ("verdict", list(flag))


@pytest.mark.parametrize(
    "written",
    [
        without("pred", without("correct", rows(retrieved=["D1:3"], recall=1.0))),
        rows(pred=lambda row: f"session_{row['number']}"),
    ],
)
def test_retrieval_results_are_told_that_recall_is_not_the_score(written):
    assert codes(read(written).problems) == ["file_retrieval"]


def by_conversation(run, pattern):
    return {
        pattern.format(name): rows([row for row in run if row["name"] == name])
        for name in harnesses.NAMES
    }


SYSTEMS = {
    "members": {"mine": {"rows": rows()}, "theirs": {"rows": rows(OTHER)}},
    "elements": [{"system": "mine", "rows": rows()}, {"system": "theirs", "rows": rows(OTHER)}],
    "a column": table(rows(team="mine") + rows(OTHER, team="theirs")),
    "side by side": [
        {"qid": own.pop("qid"), "mine": own, "theirs": without("qid", [other])[0]}
        for own, other in zip(rows(), rows(OTHER), strict=True)
    ],
    "a list in each row": [
        {"qid": own["qid"], "out": [{"system": "mine", **own}, {"system": "theirs", **other}]}
        for own, other in zip(rows(), rows(OTHER), strict=True)
    ],
    "folders": pack(
        by_conversation(RUN, "mine/{}.json") | by_conversation(OTHER, "theirs/{}.json")
    ),
    "names": pack(by_conversation(RUN, "{}_mine.json") | by_conversation(OTHER, "{}_theirs.json")),
}


@pytest.mark.parametrize("shape", SYSTEMS)
def test_several_systems_are_several_runs(shape):
    assert options(read(SYSTEMS[shape])) == ("run", ["mine", "theirs"])
    report = read(SYSTEMS[shape], run="theirs")
    assert report.run == "theirs"
    assert report.summary["score"] == OTHER_SCORE
    assert answers(report)[0] == OTHER[0]["given"]


TRIALS = {
    "elements": {"trials": [{"rows": rows()}, {"rows": rows(OTHER)}]},
    "a column": table(rows(trial=0) + rows(OTHER, trial=1)),
    "files": pack({"seed1.json": rows(), "seed2.json": rows(OTHER)}),
    "a list in each row": [
        {"qid": own["qid"], "runs": without("qid", [own, other])}
        for own, other in zip(rows(), rows(OTHER), strict=True)
    ],
}


@pytest.mark.parametrize("shape", TRIALS)
def test_several_trials_are_passes(shape):
    summary = read(TRIALS[shape]).summary
    assert summary["pass_scores"] == [SCORE, OTHER_SCORE]
    assert summary["score"] == MEAN_SCORE
    assert "deviation" in summary["metrics"]


def test_trials_that_happen_to_be_equal_each_count():
    summary = read({"trials": [{"rows": rows(run)} for run in (RUN, RUN, OTHER)]}).summary
    assert summary["pass_scores"] == [SCORE, SCORE, OTHER_SCORE]


def test_run_in_a_folder_takes_its_own_answers_and_models():
    files = {}
    for name, run in (("a", RUN), ("b", OTHER)):
        files[f"{name}/labels.jsonl"] = as_lines(without("pred", rows(run)))
        files[f"{name}/answers.jsonl"] = as_lines(without("correct", rows(run)))
        files[f"{name}/config.json"] = {"reader_model": f"model-{name}"}
    report = read(pack(files), run="a/labels.jsonl")
    assert answers(report)[0] == RUN[0]["given"]
    assert report.conditions["model"] == ["model-a"]
    del files["a/answers.jsonl"]
    assert answers(read(pack(files), run="a/labels.jsonl")) == []


def test_cut_off_file_in_a_zip_is_not_dropped_without_a_word():
    content = pack({"a.json": rows(), "b.json": json.dumps(rows(OTHER)).encode()[:-50]})
    report = read(content)
    assert [(one.code, one.where) for one in report.problems] == [("json_cut_off", "b.json")]
    assert options(report) == ("run", ["a.json"])
    assert "file_skipped" in codes(read(content, run="a.json").notes)


def test_readme_and_log_in_a_zip_are_no_broken_results():
    files = {"README.md": b"[badge](x)\n{a}", "run.log": b"[INFO] done", "a.json": rows()}
    assert read(pack({**files, "__init__.py": b"", "totals.csv": b"a,b\n1,2"})).problems == []


def test_models_are_taken_where_the_file_plainly_names_them():
    settings = {
        "judge": {"model": "j-1"},
        "answerModel": "r-1",
        "embedding_model": "e",
        "model": "?",
    }
    conditions = read({"config": settings, "rows": rows()}).conditions
    assert conditions == {"model": ["r-1"], "judge": ["j-1"]}


def test_unjudged_rows_may_be_left_out_as_partial():
    written = rows(RUN[:10]) + rows(RUN[10:], correct=None)
    assert options(read(written)) == ("partial", ["yes"])
    assert read(written, partial=True).conditions["questions"][0].startswith("9 of 63")


def test_system_called_context_is_not_dropped_as_retrieved_text():
    written = [
        {"qid": own.pop("qid"), "context": own, "baseline": without("qid", [other])[0]}
        for own, other in zip(rows(), rows(OTHER), strict=True)
    ]
    assert options(read(written)) == ("run", ["context", "baseline"])


def test_element_that_is_no_row_is_one_fault_however_many_systems_the_list_has():
    [problem] = read(costly.many_systems(5, 5, zeros=10)).problems
    assert (problem.code, problem.count) == ("wrong_type", 10)


@pytest.mark.parametrize(
    ("make_text", "limit"),
    [
        (costly.many_systems, "1,000 runs and passes"),
        (lambda: costly.many_lists(20), "5,000 columns"),
        (lambda: costly.empty_objects('{"a":[', "]}\n", 900) * 600, "500,000 empty objects"),
    ],
)
def test_costly_shape_is_refused_with_its_limit(make_text, limit):
    [problem] = read(make_text()).problems
    assert limit in problem.message


@pytest.mark.parametrize("sign", [{"category": 5}, {"type": "Adversarial"}, {"adversarial": True}])
def test_a_locomo_row_that_says_it_is_adversarial_leaves_its_scored_twin_alone(sign):
    twin = RELEASE[0]["qa"][5]["question"]
    other = RELEASE[0]["qa"][1]["question"]
    written = [
        {"question": twin, "pred": "No idea", "correct": False, **sign},
        {"question": other, "pred": "A kite", "correct": True},
    ]
    report = read(as_lines(written))
    assert [outcome.score for outcome in report.outcomes] == [1]
    assert "questions_left_out" in codes(report.notes)
