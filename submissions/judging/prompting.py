"""Turns a case, which is one question with its gold and an answer, into the judge's messages."""

import hashlib
import json
import re
from functools import cache
from pathlib import Path

from django.conf import settings

from validation.benchmark import Benchmark
from validation.report import JudgeCase

Messages = list[dict[str, str]]
Prompts = dict[str, str]  # A key is a kind of question, or "" for every other kind.

FOLDER = Path(__file__).with_name("prompts")
DEFAULT = "default"
# A changed prompt makes a new judge, so the folder `edition-N` keeps what later editions changed.
LATEST_EDITION = 2
PLACEHOLDER = re.compile(r"\{(question|gold|answer|fence)\}")
HALF_A_PAIR = re.compile("[\ud800-\udfff]")  # JSON can hold a lone surrogate, and UTF-8 cannot.


def prompts_for(benchmark: Benchmark, edition: int = LATEST_EDITION) -> Prompts:
    """An operator's main prompt replaces all of ours, so that two sets of rules are not mixed."""
    if benchmark.site_judging != "answers":
        return {}
    supplied = _of_benchmark(settings.JUDGE["prompts"], benchmark.key)
    if "" in supplied:
        return supplied
    built_in = _built_in(edition)
    return {"": built_in[DEFAULT]} | _of_benchmark(built_in, benchmark.key) | supplied


@cache
def _built_in(edition: int) -> dict[str, str]:
    files = [*FOLDER.glob("*.txt"), *FOLDER.glob(f"edition-{edition}/*.txt")]
    return {file.stem: file.read_text("utf-8") for file in files}


def _of_benchmark(texts: dict[str, str], key: str) -> Prompts:
    """Pick one benchmark's prompts from texts that are named BENCHMARK or BENCHMARK.KIND."""
    prompts = {}
    for name, text in sorted(texts.items()):
        benchmark, _, kind = name.partition(".")
        if benchmark == key:
            prompts[kind] = text
    return prompts


def digest_of(case: JudgeCase) -> str:
    """Return a hash of what is asked, which is the same whatever the run, release or judge."""
    asked = [case.kind, case.question, case.gold, case.answer, case.messages]
    return hashlib.sha256(json.dumps(asked, sort_keys=True).encode()).hexdigest()


def messages_for(case: JudgeCase, prompts: Prompts) -> Messages:
    messages = case.messages or [{"role": "user", "content": _filled(case, prompts)}]
    return [{**each, "content": HALF_A_PAIR.sub("\ufffd", each["content"])} for each in messages]


def _filled(case: JudgeCase, prompts: Prompts) -> str:
    """Fill the prompt in one pass, so that a placeholder inside an answer stays text."""
    # To close the fence, an answer would have to hold 96 bits of its own hash.
    fence = digest_of(case)[:24]
    texts = {"question": case.question, "gold": case.gold, "answer": case.answer, "fence": fence}
    template = prompts.get(case.kind, prompts[""])
    return PLACEHOLDER.sub(lambda match: texts[match[1]], template)


def bytes_in(messages: Messages) -> int:
    return sum(len(message["content"].encode()) for message in messages)
