from validation.benchmark import Index
from validation.findings import Place
from validation.questionsets import layouts
from validation.questionsets.engine import QuestionSet
from validation.questionsets.index import IndexEntry, by_id, index_entry
from validation.questionsets.notes import Oracle
from validation.questionsets.rates import Metrics, mean, percent, rate_by, score_of
from validation.questionsets.recorded.retrieved import Unit, without_part
from validation.questionsets.release import QuestionFiles
from validation.questionsets.run import Run
from validation.questionsets.values import text


def read_questions(files: QuestionFiles) -> Index:
    _, document = files[0]
    entries = []
    for row in document.rows:
        key = text(row["question_id"])
        entry = index_entry(row["question"], [row["answer"]], row["question_type"])
        if isinstance(sessions := row.get("answer_session_ids"), list):
            # An abstention question lists sessions too, but none of them has its answer.
            entry["evidence"] = [] if key.endswith("_abs") else list(map(str, sessions))
        entries.append((key, entry))
    return {"questions": by_id(entries)}


def kind_of(key: str, question: IndexEntry) -> str:
    return "abstention" if key.endswith("_abs") else question["group"]


def _session(written: str) -> str:
    """Drop what a harness put around an id. An evidence session's id starts with `answer_`."""
    session = without_part(written)
    return session[max(session.rfind("answer_"), 0) :]


def measure(run: Run, questions: dict[str, IndexEntry], place: Place) -> Metrics:
    by_type = rate_by(run.items, lambda item: [questions[item.id]["group"].replace("-", "_")])
    abstentions = [item for item in run.items if item.id.endswith("_abs")]
    return {
        "task_averaged": mean(by_type.values()),
        "abstention": percent(map(score_of, abstentions)),
        **by_type,
    }


ENGINE = QuestionSet(
    read_questions,
    (layouts.MEM0,),
    measure,
    id_hint=(
        "Ids are the question file's question_id. "
        "A spreadsheet may have rounded one like 1e043500, taking it for a number."
    ),
    by_content=True,
    oracle=Oracle("variant", "oracle"),
    kind_of=kind_of,
    evidence_units=(Unit("session", _session),),
    retrieval_key="longmemeval-retrieval",
)
