"""This module tells what the words in a field's name say about the field.

Values decide which fields could have a role. Words only tell apart what values cannot: a judge's
true from a retrieval hit's, and a system's sentence from a judge's.
"""

import re
from functools import lru_cache

_WORD = re.compile(r"[A-Z]+[0-9]*(?![a-z])|[A-Z]?[a-z]+[0-9]*|[^\W_]+")
_REPEAT = "trial|pass|run|seed|rep|repeat|repetition|iter|iteration|epoch|round"
# This matches the name of one of several passes, such as `trial_2`.
NUMBERED_PASS = re.compile(rf"(?<![a-z])({_REPEAT})[ _-]?([0-9]{{1,4}})(?![a-z0-9])", re.I)
NUMBERED_VOTE = re.compile(r"(?<![a-z])(judge|judge?ment|vote)[ _-]?[0-9]{1,3}(?![a-z0-9])", re.I)


def vocabulary(text: str) -> frozenset[str]:
    return frozenset(text.split())


PASS = frozenset(_REPEAT.split("|"))
VOTE = vocabulary("judge judgment judgement vote verdict grade")
JUDGE = VOTE | vocabulary("judging judged grader grading eval evaluator evaluation autoeval")
GOLD = vocabulary(
    "gold golden expected reference ref truth gt groundtruth target ideal adversarial"
)
RETRIEVAL = vocabulary(
    "retrieval retrieved retrieve recall precision hit ndcg mrr rank bm25 evidence citation cited "
    "context session chunk search"
)
OVERLAP = vocabulary(
    "f1 bleu bleu1 rouge rouge1 rouge2 meteor bert em exact substring contain overlap similarity "
    "fuzzy keyword lexical string token"
)
REASON = vocabulary(
    "reason reasoning explanation rationale justification feedback thought thinking"
)
SYSTEM = vocabulary(
    "system method provider backend engine agent model memory mode strategy config condition "
    "variant arm approach baseline adapter setup name k cutoff experiment"
)
CONVERSATION = vocabulary("conv conversation sample user dialog dialogue person")
_IDENTIFIER = vocabulary("id idx index uid qid key no num number position")
_QUESTION = vocabulary("question q qa query item")
_VERDICT = VOTE | vocabulary(
    "correct correctness iscorrect label passed pass right autoeval judged j"
)
_RESULT = vocabulary("score accuracy acc accurate result evaluation eval outcome decision reward")
_ANSWER = vocabulary(
    "answer ans response prediction pred predicted hypothesis hyp output generated generation "
    "completion reply actual"
)
SCORE = _VERDICT | _RESULT | vocabulary("ok rating mark point credit f1 bleu bleu1 rouge")
RUBRIC = vocabulary("rubric nugget criterion criteria checklist")
_POINTS = vocabulary("rating mark point credit")
_AMOUNT = vocabulary(
    "mean avg average overall total final normalized normalised norm raw pct percent percentage"
)
# With one of these words, a score is about the question, a memory or the system's own certainty.
_NOT_EARNED = vocabulary(
    "max maximum min minimum possible threshold weight confidence difficulty importance "
    "num count n memory memorie relevance rerank reranker"
)
_NOT_ANSWER = GOLD | vocabulary("token latency timing")  # `tokens.output` is only an amount.
_FILLER = vocabulary("value text content str bool binary flag int")
_NOT_VERDICT = (
    RETRIEVAL | OVERLAP | GOLD | vocabulary("not abstention abstain category type format")
)
# These words say what a field holds. Any others may say whose it is.
_ROLE_WORDS = (
    _VERDICT | _RESULT | _ANSWER | _FILLER | JUDGE | vocabulary("is ok llm model final the")
)


@lru_cache(4096)
def words(name: str) -> tuple[str, ...]:
    """Return the words of a name, in lower case and in the singular."""
    found = (word.lower() for word in _WORD.findall(name[:200]))
    return tuple(map(_singular, found))


def _singular(word: str) -> str:
    if word.endswith(("passes", "hypotheses")):
        return "pass" if word.endswith("passes") else "hypothesis"
    return word[:-1] if len(word) > 3 and word[-1] == "s" and word[-2] not in "siu" else word


def head(path: str) -> str:
    """Return the word that says what the field is, such as `score` in `judge.llm_score`."""
    telling = (word for word in reversed(words(path)) if word not in _FILLER)
    return next((word for word in telling if not word.isdigit()), "")


def leaf(path: str) -> str:
    return path.rpartition(".")[2]


def has(path: str, known: frozenset[str]) -> bool:
    return not known.isdisjoint(words(path))


@lru_cache(4096)
def system_in(path: str) -> frozenset[str]:
    """Return the words that may name a system: `hybrid` and `search` in `hybrid_search_answer`."""
    return frozenset(words(path)) - _ROLE_WORDS


def without_system(path: str) -> str:
    """Return the rest of the name: `answer` for `hybrid_search_answer`."""
    return "_".join(word for word in words(path) if word in _ROLE_WORDS)


def is_judgment(path: str) -> bool:
    """Return whether the field is named as a judge's verdict, and not just as some result."""
    if head(path) == "judged":  # Such a field says whether a row was judged, and not how.
        return False
    if head(path) in _VERDICT or words(leaf(path))[:1] == ("correct",):
        return True
    by_judge = has(path, VOTE | {"llm", "grader", "autoeval"})
    return by_judge and head(path) in _RESULT | _ANSWER | {"raw", "match"}


def is_result(path: str) -> bool:
    return is_judgment(path) or head(path) in _RESULT


def is_score(path: str) -> bool:
    """Return whether the field is named as what an answer earned, like `score_pct` or `points`."""
    if has(leaf(path), _NOT_EARNED):
        return False
    named = "_".join(word for word in words(path) if word not in _AMOUNT)
    return is_result(path) or is_result(named) or head(named) in _POINTS | RUBRIC


def is_other_measure(path: str) -> bool:
    """Return whether the field is about retrieval, word overlap or the question itself."""
    return has(path, _NOT_VERDICT)


def is_answer(path: str) -> bool:
    if head(path) not in _ANSWER or has(path, _NOT_ANSWER):
        return False
    if has(leaf(path), JUDGE | REASON | {"correct", "true", "search", "retrieval"}):
        return False
    # Under a judge, a bare `response` is the judge's own.
    return not has(path, JUDGE) or head(path) not in ("response", "output", "reply", "completion")


def mentions_answer(path: str) -> bool:
    """Return whether any of the name's words could mean an answer, wherever the word stands."""
    return has(path, _ANSWER)


def could_be_answer(path: str) -> bool:
    others = JUDGE | GOLD | RETRIEVAL | REASON | {"question", "query", "prompt", "memory", "error"}
    return not has(path, others | {"memorie", "fact", "history", "message", "note"})


def is_question_id(path: str) -> bool:
    own = words(leaf(path))
    return head(path) in _IDENTIFIER and (len(own) == 1 or not _QUESTION.isdisjoint(own))


def is_conversation(path: str) -> bool:
    return has(leaf(path), CONVERSATION) and head(path) in CONVERSATION | _IDENTIFIER | {"name"}


def is_pass(path: str) -> bool:
    own = set(words(leaf(path)))
    return not PASS.isdisjoint(own) and own <= PASS | _IDENTIFIER


def is_system(path: str) -> bool:
    return has(leaf(path), SYSTEM) and head(path) in SYSTEM | {"id", "label"}
