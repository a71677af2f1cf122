"""Has a whole portal judge two real LongMemEval files, by a stand-in that replays real verdicts.

python -m tests.replayed_verdicts LONGMEMEVAL_DIR

One file has answers alone, and the other has every label flipped. Both must get the score that
their authors published.
"""

import json
import sys
import tempfile
from pathlib import Path

from tests.support.judge import StandIn
from tests.support.judged_runs import install, judged_score, send
from tests.support.stack import Stack

PUBLISHED = {"Engrava": 82.4, "Stella": 52.8}


def rows_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def recorded_verdicts(corpus, stella):
    """By question and answer, which is all that the stand-in is told."""
    questions = json.loads((corpus / "questions.json").read_bytes())
    text = {question["question_id"]: question["question"] for question in questions}
    labels = rows_of(corpus / "engrava_judge_labels.jsonl")
    correct = {row["question_id"]: row["correct"] for row in labels}
    verdicts = {}
    for row in rows_of(corpus / "engrava_hypotheses.jsonl"):
        verdicts[text[row["question_id"]], row["hypothesis"]] = correct[row["question_id"]]
    for row in stella:
        verdicts[text[row["question_id"]], row["hypothesis"]] = row["autoeval_label"]["label"]
    return verdicts


def flipped(row):
    label = row["autoeval_label"]
    return row | {"autoeval_label": label | {"label": not label["label"]}}


def main(corpus):
    stella = rows_of(corpus / "stella_rag.jsonl.eval-results-gpt-4o-mini")
    verdicts = recorded_verdicts(corpus, stella)
    files = {
        "Engrava": (corpus / "engrava_hypotheses.jsonl").read_bytes(),
        "Stella": "\n".join(json.dumps(flipped(row)) for row in stella).encode(),
    }
    with (
        tempfile.TemporaryDirectory() as folder,
        StandIn(lambda call: verdicts[call.question, call.answer]) as stand_in,
        Stack(Path(folder), MEMBOARD_WEB_PROCESSES="1", **stand_in.environment()) as stack,
    ):
        install(stack, "longmemeval", corpus / "questions.json")
        for memory, data in files.items():
            send(stack, "longmemeval", data, memory)
        scores = {memory: round(judged_score(stack, memory), 1) for memory in files}
    for memory, score in scores.items():
        print(f"{memory}: judged {score}, published {PUBLISHED[memory]}")
    print(f"The stand-in was asked {len(stand_in.calls):,} times.")
    return scores != PUBLISHED


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
