"""These made-up questions list their evidence, so that retrieval can be scored on them."""

TURNS = {
    f"session_{session}": [{"dia_id": f"D{session}:{turn}"} for turn in range(1, 9)]
    for session in range(1, 9)
}
QUESTIONS = [
    {"question": f"What came on day {day}?", "answer": f"kite{day}", "category": 1}
    | {"evidence": ["D1:01; D2:2", "D99:9"]}
    for day in range(4)
] + [
    {"question": "Which has no evidence?", "answer": "this", "category": 3, "evidence": []},
    {"question": "Whose boat is it?", "category": 5, "evidence": ["D1:1"]},
]
LOCOMO = [{"sample_id": "conv-1", "conversation": TURNS, "qa": QUESTIONS}]
OTHERS = [f"D{session}:3" for session in range(3, 9)]
# These have all the evidence early, all of it after the fifth place, half of it, and none.
FOUND = [
    ["D1:1", "D1:1", "D1:1", "D1:1", "D1:1", "D2:2", "D3:3"],
    [*OTHERS, "D1:1", "D2:2"],
    ["D1:1", *OTHERS],
    OTHERS,
    OTHERS,
    OTHERS,
]


def rows(**fields):
    """Return a row for each question. Each of `fields` has a value for each of the rows."""
    return [
        {"qid": f"conv-1_q{number}", "evidence": ["D1:1", "D2:2"], "recall": 1.0}
        | {name: values[number] for name, values in fields.items()}
        for number in range(len(QUESTIONS))
    ]
