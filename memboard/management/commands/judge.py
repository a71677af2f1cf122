from typing import Any

from django.conf import settings

from leaderboard.models import Release
from leaderboard.releases.lookup import installed_releases, pick
from leaderboard.site import known_benchmarks
from memboard.celery import run_worker
from memboard.installation import prepare_database
from memboard.management.base import OperatorCommand, command_error
from memboard.server.supervisor import end_with_supervisor
from submissions.judging.trials import LEAST_RIGHT, Findings, NoTrial, try_judge
from submissions.queue.broker import JUDGE_QUEUE
from validation.text import counted


class Command(OperatorCommand):
    def handle(self, *, action: str, **options: Any) -> None:
        if not settings.JUDGE:
            raise command_error(
                "This site has no judge. "
                "Set MEMBOARD_JUDGE_URL, MEMBOARD_JUDGE_MODEL and MEMBOARD_JUDGE_KEY."
            )
        if action == "work":
            _work()
            return
        prepare_database()
        release = _release(options["benchmark"], options["release"])
        try:
            findings = try_judge(release, options["questions"])
        except NoTrial as error:
            raise command_error(str(error)) from None
        self.stdout.write("\n".join(_lines(release, findings)))


def _work() -> None:
    if not settings.JUDGE["concurrency"]:
        raise command_error("MEMBOARD_JUDGE_CONCURRENCY is 0, so this process would make no call.")
    end_with_supervisor()
    run_worker(JUDGE_QUEUE, slots=1)  # one judging keeps all the calls in flight


def _release(key: str, name: str) -> Release:
    judged = [key for key, each in known_benchmarks().items() if each.site_judging == "answers"]
    if key not in judged:
        raise command_error(
            f"The site judge compares no answers with gold for “{key}”. "
            f"Choose one of {', '.join(judged)}."
        )
    installed = installed_releases(key)
    release = pick(installed, name)
    if installed and not name:
        return release or installed[0]
    if not release:
        raise command_error(f"No such release of {key} is installed. See memboard release list.")
    return release


def _lines(release: Release, findings: Findings) -> list[str]:
    lines = [f"{findings.judge}, on {counted(findings.questions, 'question')} of {release}:", ""]
    for trial in findings.trials:
        share = f"{trial['accepted'] / trial['asked']:.0%}" if trial["asked"] else "no verdict"
        count = f"accepted {trial['accepted']:,} of {trial['asked']:,} ({share})"
        ideal = "all" if trial["should_accept"] else "none"
        lines.append(f"  {trial['label']:<26}{count:<32}should be {ideal}")
    lines.append("")
    if findings.unjudged:
        lines.append(f"It gave no verdict on {counted(len(findings.unjudged), 'answer')}.")
        lines.append(f"On the first, {findings.unjudged[0]}")
    if findings.is_fit:
        lines.append("It tells these plain cases apart. Close cases are not tested.")
    else:
        lines.append(
            f"This judge is not fit to score runs: it should get {LEAST_RIGHT:.0%} of each line "
            "right. Choose a stronger model, or another prompt."
        )
    return lines
