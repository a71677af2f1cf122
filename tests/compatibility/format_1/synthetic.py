"""Made-up question sets, results and figures."""

import json

COLOURS = ("red", "green", "blue", "white", "black")
LOCOMO = json.dumps(
    [
        {
            "sample_id": "conv-26",
            "qa": [
                {"question": f"What colour is box {n}?", "answer": colour, "category": n % 4 + 1}
                for n, colour in enumerate(COLOURS)
            ],
        }
    ]
)
GRADED = [
    {"idx": n, "capability": name, "question": f"Why is box {n} shut?", "answer": "It is full"}
    for n, name in enumerate(("Temporal Reasoning", "Temporal Reasoning", "abstention"))
]
ES_MEMEVAL = json.dumps([{"id": "s1", "questions": [{"id": "g1", "questions": GRADED}]}])
PARTIAL_CREDIT = b"""id,answer,verdict
s1::g1::0,It is full,2
s1::g1::1,It is nearly full,1
s1::g1::2,No idea,0
"""
FIGURES = """memory,harness,model,effort,passes,items,cost_usd,trust,source,note
Synthetic official,Hermes,gpt-5.6-luna,high,45,60,12.5,official,Made up,A synthetic note
Synthetic reported,Hermes,gpt-5.6-luna,high,50,60,,reported,Made up,
Synthetic retracted,Hermes,gpt-5.6-luna,high,59,60,,official,Made up,
Synthetic corrected,Hermes (bridge),gpt-5.6-luna,high,30,60,,official,Made up,
Synthetic linked,Hermes,gpt-5.6-luna,high,31,60,,reported,Made up,
"""


def locomo_answers(verdicts):
    """From each question's position to whether it was answered rightly."""
    lines = ["id,answer,verdict"]
    for position, is_right in verdicts.items():
        given = COLOURS[position] if is_right else f"Purple, like lid {position} ✓"
        lines.append(f'conv-26_q{position},"{given}",{is_right}')
    return "\n".join(lines).encode()


def locomo_with_two_runs():
    rows = []
    for position in range(len(COLOURS)):
        runs = {"top_10": {"score": int(position < 1)}, "top_50": {"score": int(position < 2)}}
        rows.append({"question_id": f"conv0_q{position}", "cutoff_results": runs})
    return json.dumps({"evaluations": rows}).encode()
