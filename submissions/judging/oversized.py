"""Some answers are too long for the site judge.

No answer is cut short, and one long answer must not keep a run from being judged. So such an
answer is not sent, it earns no credit, and the result says so.
"""

from dataclasses import replace

from django.conf import settings

from submissions.judging.flags import EXAMPLES
from submissions.judging.prompting import Prompts, bytes_in, messages_for
from validation.report import JudgeCase, Problem
from validation.text import counted, printable, size


def is_oversized(case: JudgeCase, prompts: Prompts) -> bool:
    return bytes_in(messages_for(case, prompts)) > settings.JUDGE["prompt_bytes"]


def is_oversized_without_answer(case: JudgeCase, prompts: Prompts) -> bool:
    """Return whether the site's limit is at fault, and not what the submitter wrote."""
    return not case.messages and is_oversized(replace(case, answer=""), prompts)


def oversized_note(cases: list[JudgeCase], prompts: Prompts) -> Problem | None:
    ids = [printable(case.id) for case in cases if is_oversized(case, prompts)]
    if not ids:
        return None
    message = (
        f"This score gives no credit for {counted(len(ids), 'answer')} that the site judge could "
        "not read. It reads each answer whole, and takes a prompt of "
        f"{size(settings.JUDGE['prompt_bytes'])} at most."
    )
    examples = list(dict.fromkeys(ids))[:EXAMPLES]
    return Problem("answer_too_long_to_judge", ids[0], message, len(ids), examples)
