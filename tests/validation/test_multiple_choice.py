"""Declared benchmarks whose answers choose one of several options. All the data is made up."""

import io
import json

import pytest

from tests.support.recall import DECLARATION
from validation.benchmark import Job, ReleaseError
from validation.declared import read_declaration
from validation.declared.chosen_options import chosen_options
from validation.indexes import compile_release

CITIES = {"a": "Paris", "b": "Oslo", "c": "Rome", "d": "New York"}
LETTERS_ONLY = dict.fromkeys("abcdefghij", "")


def chosen(answer, options):
    return "".join(sorted(chosen_options(answer, options)))


@pytest.mark.parametrize("options", [CITIES, LETTERS_ONLY], ids=["texts", "letters"])
@pytest.mark.parametrize(
    "answer",
    [
        *("c", "C", "C.", "(c)", "c)", "[C]", "**C**", "`c`", '"C"', " C\r\n", "（Ｃ）", "C:"),
        *(
            "Answer: c",
            "answer=C",
            "**Answer:** C",
            "Answer:\n\n**(C)**",
            "ANSWER: $C$",
            "Option C",
        ),
        "The answer is (c)",
        "The answer is c.",
        "The correct answer is **C. Rome**.",
        "The best option would be C, as she moved there.",
        *("A: C", "A: (c)", "a: c.", "**A:** C", "A:\nC", "A: Option C", "A: C. Rome"),
        "A: C, because A was last year.",
        "C. Rome",
        "C Rome",
        "(c) Rome, which is a city I know she likes.",
        "I think it's C.",
        "I'd go with option c here.",
        "I believe C is correct.",
        "A careful reading of the notes suggests (c).",
        "As a rule I would not guess, e.g. on a whim, but I choose C.",
        "Not (a), it is (c).",
        "It is (c), not (a).",
        "It isn't A or B. It's C.",
        "It is not A, B or D, so C.",
        "(c) rather than (b)",
        "A and B are wrong, and D doesn't fit, which leaves C.",
        "I don't think the answer is A. C fits.",
        "The answer is C, and A is wrong.",
        "The answer is C. A is about her sister, and B is about work.",
        "The answer is (c). Option (a) is tempting, and (b) was true last year.",
        "The answer is A. Wait, she moved in May. The answer is C.",
        "(a) seems likely at first. But she moved.\nFinal answer: (c)",
        "(a) is where she lived, (b) is where she works and (c) is her home. Therefore, (c).",
        "A. She left it.\nB. She only visited.\nC. She lives there.\n\nC",
        "A) Incorrect.\nB) Incorrect.\nC) Correct.\nD) Incorrect.",
        "**C**\n\nExplanation: (a) was her old home, and (b) her sister's.",
        "C, because A was last year.",
        "<think>The answer is (a). Or (b)?</think>\n(c)",
        "The answer may be A or B.</think>C",
        "I weighed (a) and (b). <answer>c</answer>",
        "Between (a) and (c): <final_answer>(c)</final_answer>",
        "Of A and C, she chose the second: $\\boxed{\\text{C}}$",
        '{"reasoning": "A is old, B is a guess", "answer": "C"}',
        '```json\n{"choice": "c"}\n```',
        "答案是C。",
        "La réponse est C.",
        "The answer is(c)",
        "This points to C.",
        "(c) False",
        "C. Out of town",
        "C. Wrong address",
        "(c) Rome. She moved in May. Option (a) describes her old home.",
        "The answer seems to be C, since A is old.",
        "The option that best matches her history is (c), although (a) is close.",
        "A) ❌\nB) ❌\nC) ✅",
        "Let us look at each option:\nA. She left.\nB. A visit.\nC. Her home.\n\n**Answer: C**",
        "The options are: (a), (b) and (c). The answer is (c).",
        "While (a) seems likely, the answer is (c).",
        "(a) is her old home and (b) a holiday.\n\n**C**",
        "(a) is old. The best fit is (c).",
        "A is old. The answer, therefore, is C.",
        '{"why": "A is old, B is a trip", "correct_answer": "C"}',
        "analysisThe answer is A, or is it?assistantfinalC",
        "She takes vitamin D and has a plan B, so the answer is C",
    ],
)
def test_the_chosen_option_is_found_however_it_is_written(answer, options):
    assert chosen(answer, options) == "c"


@pytest.mark.parametrize(
    ("answer", "letter"),
    [
        *[(given, "a") for given in ("a", "A", "A.", "The answer is a.", "Answer: A", "a) Paris")],
        ("The answer is A because she moved.", "a"),
        ("The answer is A as she moved.", "a"),
        ("A is correct.", "a"),
        ("B is old. The answer is A according to her notes.", "a"),
        ("Option A fits.", "a"),
        ("I would say A", "a"),
        ("The answer is I.", "i"),
        ("I", "i"),
        ("I pick (i).", "i"),
    ],
)
def test_a_and_i_are_options_where_they_are_not_words(answer, letter):
    assert chosen(answer, LETTERS_ONLY) == letter


@pytest.mark.parametrize("options", [CITIES, LETTERS_ONLY], ids=["texts", "letters"])
@pytest.mark.parametrize(
    "answer",
    [
        *("", "I don't know.", "A city in the south.", "The answer is a city in the south."),
        "Answer: I cannot tell.",
        "She takes vitamin C at 8 a.m., when it is 20 °C, and writes C++.",
        "Her friend(s) in Washington, D.C. know f(c).",
        "It is not (c).",
        "Neither A nor C.",
        "I cannot tell whether A or B.",
        "N/A",
        "<think>The answer is (c), or",
        "(z)",
    ],
)
def test_an_answer_may_name_no_option(answer, options):
    assert chosen(answer, options) == ""


@pytest.mark.parametrize("options", [CITIES, LETTERS_ONLY], ids=["texts", "letters"])
@pytest.mark.parametrize(
    "answer",
    [
        *("(a) or (c)", "A, C", "A/C", "(a)(c)", "A and C", "Either A or C.", "A\nC", "a or c"),
        "The answer is (a) or (c).",
        "The answer is C, or maybe A.",
        "The answer is (c). It could also be (a).",
        "The answer is (a) Paris or (c) Rome.",
        "The answer is (a). The answer is (c).",
        "Both A and C are correct.",
        "The answer is A or, failing that, C",
        "It could be (a), but it could be (c).",
        "(a) is possible. (c) is possible.",
        "I can't decide between (a) and (c).",
        "A. Paris\nC. Rome",
        "<answer>A, C</answer>",
        "<answer>A</answer><answer>C</answer>",
    ],
)
def test_an_answer_may_name_several_options(answer, options):
    assert chosen(answer, options) == "ac"


@pytest.mark.parametrize(
    ("options", "answer", "letters"),
    [
        (CITIES, "rome", "c"),
        (CITIES, "She lives in new  york now.", "d"),
        (CITIES, "Not Paris, but Rome.", "c"),
        (CITIES, "She left Paris, so the answer is Rome.", "c"),
        (CITIES, "(c), since she left Paris", "c"),
        (CITIES, "Paris or Rome", "ac"),
        (CITIES, "(a) Rome", "ac"),
        (CITIES, "A: Paris", "a"),
        (CITIES, "A: Rome", "c"),
        (CITIES, "B: C", "bc"),
        (CITIES, "A: C, D", "cd"),
        (CITIES, "A: C or D", "cd"),
        (CITIES, "A: Rome was only a visit", "a"),
        (LETTERS_ONLY, "A: Paris", "a"),
        (LETTERS_ONLY, "A: I think so", "a"),
        (LETTERS_ONLY, "A: C major", "a"),
        (["C. S. Lewis", "Tolkien", "Le Guin"], "A: C. S. Lewis", "a"),
        (["C", "Go", "Rust"], "A: C", "ac"),
        (CITIES, "A Parisian friend would know.", ""),
        (["A kite", "A bicycle"], "Answer: A bicycle", "b"),
        (["A kite", "A bicycle"], "She bought the bicycle.", "b"),
        (["Paris", "Paris, Texas"], "Paris, Texas", "b"),
        (["Tea", "Milk", "Both A and B"], "C. Both A and B", "c"),
        (["Vitamin C", "Iron", "Zinc"], "Vitamin C", "a"),
        (["Yes", "No"], "No, she did not.", "b"),
        (["Yes", "No"], "I have no idea.", ""),
        (["2", "-2", "2.5"], "It fell to -2.", "b"),
        (["2", "-2", "2.5"], "2.5", "c"),
        (["2", "3"], "12", ""),
        (["Not mentioned", "Rome"], "It is not mentioned.", "a"),
        (["B", "A", "O"], "A", "a"),
    ],
)
def test_an_option_may_be_named_by_its_text(options, answer, letters):
    if isinstance(options, list):
        options = dict(zip("abc", options, strict=False))
    assert chosen(answer, options) == letters


def test_a_very_long_answer_is_read_to_its_end():
    assert chosen("(a) or (b), " * 100_000 + "\nThe answer is (c).", CITIES) == "c"


def compiled(folder, *questions):
    declaration = DECLARATION.format(scoring="multiple choice").replace(".csv", ".json")
    (folder / "recall.toml").write_text(declaration)
    rows = [
        {"id": f"q{n}", "question": f"Where is box {n}?", "group": "odd", **question}
        for n, question in enumerate(questions)
    ]
    (folder / "questions.json").write_text(json.dumps(rows))
    benchmark, path = read_declaration(folder / "recall.toml")
    return benchmark.engine(), compile_release(benchmark, path)[1]


def validate(folder, questions, rows):
    engine, index = compiled(folder, *questions)
    return engine.validate(io.BytesIO(json.dumps(rows).encode()), Job(index))


@pytest.mark.parametrize(
    "question",
    [
        {"options": ["Paris", "Oslo", "Rome"], "answer": "C"},
        {"choices": ["(a) Paris", "(b) Oslo", "(c) Rome"], "answer": "(c)"},
        {"options": {"A": "Paris", "B": "Oslo", "C": "Rome"}, "answer": "rome"},
        {"options": "['Paris', 'Oslo', 'Rome']", "answer": "C. Rome"},
        {"options": "Paris | Oslo | Rome", "answer": "c"},
        {"options": "A. Paris\nB. Oslo\nC. Rome", "answer": "c"},
        {"Option A": "Paris", "Option B": "Oslo", "Option C": "Rome", "answer": "c"},
        {"question": "Where? (a) Paris (b) Oslo (c) Rome", "answer": "c"},
    ],
)
def test_a_question_file_may_give_its_options_in_several_ways(tmp_path, question):
    report = validate(tmp_path, [question], [{"id": "q0", "answer": "In Rome, I think"}])
    assert report.summary["score"] == 100
    lines = {line.label: line.text for line in report.outcomes[0].lines}
    assert lines["Gold"] == "(c) Rome"
    assert lines["Question"].count("(b) Oslo") == 1


@pytest.mark.parametrize(
    ("question", "said"),
    [
        ({"options": ["Paris", "Oslo"], "answer": "c"}, 'its answer, "c", names no option'),
        ({"options": ["Paris", "Oslo"], "answer": 1}, 'its answer, "1", names no option'),
        ({"answer": "Rome"}, "the question lists no options"),
        ({"options": "Paris", "answer": "a"}, "A list of 2 to 26 texts"),
    ],
)
def test_a_gold_that_is_no_option_installs_nothing(tmp_path, question, said):
    with pytest.raises(ReleaseError, match=said):
        compiled(tmp_path, question)


def test_answers_with_several_options_or_none_are_wrong_and_counted(tmp_path):
    answers = ["The answer is (c)", "(a)", "(a) or (c)", "No idea", ""]
    rows = [{"id": f"q{n}", "response": given, "correct": True} for n, given in enumerate(answers)]
    report = validate(tmp_path, [{"answer": "(c)"}] * 5, rows)
    assert [outcome.score for outcome in report.outcomes] == [1, 0, 0, 0, 0]
    counts = {note.code: note.count for note in report.notes}
    assert counts == {"several_options": 1, "no_option": 2}


def test_a_files_copy_of_the_gold_is_not_taken_for_its_choice(tmp_path):
    rows = [{"id": f"q{n}", "answer": "c", "selected_option": "cabb"[n]} for n in range(4)]
    assert validate(tmp_path, [{"answer": "c"}] * 4, rows).summary["score"] == 25


def test_a_perfect_answer_beside_an_unnamed_field_is_asked_about(tmp_path):
    rows = [{"id": f"q{n}", "answer": "c", "extracted": "cabb"[n]} for n in range(4)]
    [choice] = validate(tmp_path, [{"answer": "c"}] * 4, rows).choices
    assert [option["value"] for option in choice["options"]] == ["answer", "extracted"]


def test_a_good_runs_letters_are_not_taken_for_the_gold(tmp_path):
    questions = [{"options": ["Paris", "Oslo"], "answer": "b"}] * 5
    rows = [{"id": f"q{n}", "answer": "Oslo", "choice": "bbbba"[n]} for n in range(5)]
    [choice] = validate(tmp_path, questions, rows).choices
    assert [option["value"] for option in choice["options"]] == ["answer", "choice"]


@pytest.mark.parametrize(("options", "score"), [(["Oslo", "Paris"], 100), (["Oslo", "Oslo"], 0)])
def test_a_letter_follows_the_rows_own_order_of_the_same_options(tmp_path, options, score):
    question = {"options": ["Paris", "Oslo"], "answer": "b"}
    report = validate(tmp_path, [question], [{"id": "q0", "options": options, "output": "A"}])
    assert report.summary["score"] == score


@pytest.mark.parametrize(
    ("fields", "score"),
    [
        ({"options": ["Paris", "Oslo"], "shuffled_options": ["Oslo", "Paris"]}, 100),
        ({"prompt": "Where is it?\nA. Oslo\nB. Paris\nGive a letter."}, 100),
        ({"original_options": ["Oslo", "Paris"], "ranking": ["Oslo", "Paris"]}, 0),
    ],
)
def test_a_letter_follows_the_order_that_the_system_was_shown(tmp_path, fields, score):
    question = {"options": ["Paris", "Oslo"], "answer": "b"}
    report = validate(tmp_path, [question], [{"id": "q0", "output": "A"} | fields])
    assert report.summary["score"] == score


@pytest.mark.parametrize(("gold", "notes"), [("A", ["options_reordered"]), ("B", [])])
def test_other_right_letters_than_the_releases_get_a_note(tmp_path, gold, notes):
    question = {"options": ["Paris", "Oslo"], "answer": "b"}
    report = validate(tmp_path, [question], [{"id": "q0", "output": "A", "gold": gold}])
    assert [note.code for note in report.notes] == notes


def test_a_row_is_matched_by_its_question_without_the_options(tmp_path):
    question = {"options": ["Paris", "Oslo"], "answer": "b"}
    report = validate(tmp_path, [question], [{"question": "Where is box 0?", "output": "B."}])
    assert report.summary["score"] == 100


@pytest.mark.parametrize(
    ("options", "gold", "scores"),
    [
        (["Rome", "Oslo", "Paris"], "a", [0, 1, 1]),
        (["Oslo", "Rome"], "b", [0, 1, 1]),
        (["Rome", "Oslo", "Milan"], "a", [0, 1, 1]),
        (["Paris", "Oslo", "Rome, Italy"], "c", [0, 1, 1]),
        (["Paris", "Oslo", "Rome"], "a", [1, 0, 0]),
    ],
    ids=["reordered", "removed", "replaced", "reworded", "new gold"],
)
def test_a_letter_keeps_its_option_on_a_corrected_release(tmp_path, options, gold, scores):
    asked = "In which of these cities did she say that she had lived for the longest time?"
    old = {"question": asked, "options": ["Paris", "Oslo", "Rome"], "answer": "c"}
    _, own_index = compiled(tmp_path, old)
    engine, index = compiled(tmp_path, old | {"options": options, "answer": gold})
    job = Job(index, own_index=own_index)
    files = [json.dumps([{"id": "q0", "answer": given}]).encode() for given in ("A", "C", "Rome")]
    reports = [engine.validate(io.BytesIO(file), job) for file in files]
    assert [report.outcomes[0].score for report in reports] == scores
