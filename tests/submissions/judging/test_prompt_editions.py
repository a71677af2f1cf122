"""The built-in prompts' editions, and which one a site gets."""

import pytest

from leaderboard.models import Judge
from memboard.judge_settings import read_judge
from submissions.judging.prompting import LATEST_EDITION, prompts_for
from validation.limits import SettingError
from validation.registry import BENCHMARKS

LONGMEMEVAL = BENCHMARKS["longmemeval"]
# The released version gives the stand-in's judges these ids.
RELEASED_IDS = {
    "dolphinbench": "0328fe74bca373ba",
    "locomo": "5f0056273cedde15",
    "lifebench": "b1a811a104c932f8",
    "longmemeval": "fd5fb19707de9011",
}


def current_ids():
    current = Judge.objects.filter(is_current=True, benchmark__in=RELEASED_IDS)
    return dict(current.values_list("benchmark", "pk"))


def current_prompts():
    return Judge.objects.get(is_current=True, benchmark="longmemeval").prompts


def test_new_site_follows_longmemevals_rules(stand_in):
    prompts = current_prompts()
    assert "every step that leads to the reference" in prompts[""]
    assert "every step that leads to the reference" in prompts["temporal-reasoning"]
    assert "any other unit of time" in prompts["temporal-reasoning"]
    assert "needs them all" not in prompts["knowledge-update"]


def test_upgraded_site_keeps_its_judges_until_its_operator_chooses(stand_in, settings):
    Judge.objects.all().delete()
    stand_in.use(settings, prompt_edition=1)
    assert current_ids() == RELEASED_IDS
    stand_in.use(settings)
    assert current_ids() == RELEASED_IDS
    stand_in.use(settings, prompt_edition=LATEST_EDITION)
    changed = [key for key, judge in current_ids().items() if judge != RELEASED_IDS[key]]
    assert changed == ["longmemeval"]


def test_new_model_gets_the_latest_prompts(stand_in, settings):
    stand_in.use(settings, prompt_edition=1)
    stand_in.use(settings, model="larger")
    assert current_prompts() == prompts_for(LONGMEMEVAL, LATEST_EDITION)


def test_unknown_edition_is_refused(stand_in, monkeypatch):
    for name, value in stand_in.environment(prompt_edition=LATEST_EDITION + 1).items():
        monkeypatch.setenv(name, value)
    with pytest.raises(SettingError, match="MEMBOARD_JUDGE_PROMPT_EDITION"):
        read_judge()
