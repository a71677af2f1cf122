"""Some answers are too long for the site judge, and its provider declines others.

No answer is cut short, and one such answer must not keep a run from being judged. So it earns no
credit, and the result says so.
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


def unread_note(unread: list[JudgeCase]) -> Problem:
    ids = [printable(case.id) for case in unread]
    message = (
        f"This score gives no credit for {counted(len(ids), 'answer')} that the site judge could "
        "not read. It reads each answer whole, and takes a prompt of "
        f"{size(settings.JUDGE['prompt_bytes'])} at most. Its provider may also decline a prompt, "
        "for its length or through a content filter."
    )
    examples = list(dict.fromkeys(ids))[:EXAMPLES]
    return Problem("answer_not_judged", ids[0], message, len(ids), examples)
