"""Try the site judge with one call."""

from leaderboard.models import Judge
from memboard.doctor.diagnosis import Broken
from submissions.judging.asking import Ask
from submissions.judging.registration import configured_judges
from submissions.judging.replies import read_verdict
from submissions.judging.trials import NoTrial, ask_as_operator
from submissions.queue import health

QUESTION = "Is Paris in France? Reply with one word: yes or no."


def try_site_judge() -> str:
    configured = {judge.pk for judge in configured_judges()}
    current = list(Judge.objects.filter(is_current=True))
    if {judge.pk for judge in current} != configured:
        raise Broken(
            "These settings name another judge than the site has. "
            "Give every process the same ones, and run memboard setup."
        )
    ask = Ask("doctor", [{"role": "user", "content": QUESTION}], read_verdict)
    try:
        answers = ask_as_operator(current[0], [ask])
    except NoTrial as error:
        raise Broken(str(error)) from None
    if reply := answers.unjudged.get(ask.key):
        raise Broken(f"It gave no verdict: {reply.reason}. {reply.detail}")
    if not health.judges_alive():
        raise Broken("No worker is judging. Start memboard worker, with the judge's settings.")
    return f"{current[0].model} answered. To see how well it judges, run memboard judge test."
