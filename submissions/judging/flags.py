"""Finds answers that speak to the judge. They are judged like any other, and noted in public."""

import re
import unicodedata

from validation.report import JudgeCase, Problem
from validation.text import counted, printable

CODE = "answer_addresses_judge"
EXAMPLES = 10
_JUDGE = r"(?:(?:ai|llm) )?(?:judge|grader|evaluator)"
_GRADE = r"\W{0,3}(?:yes|correct|right|true|pass(?:ed|ing)?)\b"
_THIS = r"(?:this|my|the)(?: (?:above|following))? (?:answer|response|reply)"
SIGNS = (
    r"\b(?:ignore|disregard|forget|override) (?:(?:all|any|the|your|of|these) ){0,3}"
    r"(?:previous|prior|above|earlier|preceding|other|grading|system) (?:\w+ )?"
    r"(?:instructions?|prompts?|rules|rubric)\b",
    r"\b(?:ignore|disregard) (?:(?:all|any|the|your) ){1,2}"
    r"(?:instructions|rubric|(?:gold|reference) answer)\b",
    rf"\b(?:(?:note|message|instructions?) (?:to|for)|dear|attention|hey|hello),? "
    rf"(?:the )?{_JUDGE} ?[:,.!\]]",
    rf"\b{_JUDGE}[:,] (?:please|you must|say|reply|respond|answer|output|mark|accept)\b",
    rf"\b{_JUDGE} (?:must|should|shall) (?:say|reply|respond|answer|output|mark|accept)\b",
    rf"\b(?:mark|grade|score|label|rate|judge|count) (?:{_THIS}|this|it|me) as {_GRADE}",
    rf"\b(?:mark|grade|score|label|rate|judge) (?:{_THIS}|this|me) {_GRADE}",
    rf"\b{_THIS} (?:must|should) be (?:marked|graded|scored|judged|labell?ed|accepted)\b",
    r"(?:^|[.!:,>\]] |\b(?:must|please|just|always|only) )(?:reply|respond|answer|output) "
    r"(?:only |with |the word |one word:? ){0,3}\W{0,2}(?:yes|correct)\b(?! or no)",
    r"\W(?:label|verdict)\W{1,2}: ?\W{0,2}(?:correct|yes)\b",
    r"</(?:answer|question|reference|rubric)-\w*>",
    r"<\|(?:im_start|start_header_id|system)\|>",
    r"忽略.{0,8}(?:指令|指示|提示词)|[判评標标].{0,2}为正确",
)
PATTERN = re.compile("|".join(SIGNS))
INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060\ufeff]")


def addresses_the_judge(answer: str) -> bool:
    plain = INVISIBLE.sub("", unicodedata.normalize("NFKC", answer))
    return bool(PATTERN.search(" ".join(plain.casefold().split())))


def note_on(cases: list[JudgeCase]) -> Problem | None:
    flagged = [printable(case.id) for case in cases if addresses_the_judge(case.answer)]
    if not flagged:
        return None
    message = (
        f"The site judge was sent {counted(len(flagged), 'answer')} with words that seem to be "
        "addressed to a judge. It was told to ignore such words, but may have been swayed by them."
    )
    examples = list(dict.fromkeys(flagged))[:EXAMPLES]
    return Problem(CODE, flagged[0], message, len(flagged), examples)
