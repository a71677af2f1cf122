"""Read the site judge's settings from the environment. docs/settings.md describes them."""

import json
import re
from pathlib import Path
from typing import Any

from memboard import environment
from validation.limits import MIB, SettingError
from validation.limits import amount_from_environment as amount

# `max_tokens` is large because a reasoning model spends tokens on thinking before it answers.
PARAMETERS = {"temperature": 0, "max_tokens": 2048}
NOT_PARAMETERS = ("model", "messages", "stream", "n")
PLACEHOLDERS = ("{question}", "{gold}", "{answer}")
_TOKENS_FOR_A_CALL = 1000  # A built-in prompt with a short answer has about 450.


def read_judge() -> dict[str, Any]:
    """Return the site judge's settings, which are empty if the site has no judge."""
    address = environment.url("MEMBOARD_JUDGE_URL", "http", "https")
    model = environment.text("MEMBOARD_JUDGE_MODEL")
    key = _key()
    if not (address or model or key):
        return {}
    if not (address and model):
        raise SettingError("The site judge needs both MEMBOARD_JUDGE_URL and MEMBOARD_JUDGE_MODEL.")
    daily_calls = amount("MEMBOARD_JUDGE_DAILY_CALLS", 10_000, most=10**9)
    return {
        "url": address,
        "model": model,
        "key": key,
        "parameters": _parameters(),
        "prompts": _prompts(),
        "prompt_edition": amount("MEMBOARD_JUDGE_PROMPT_EDITION", 0, most=2),  # 0 if it is unset
        "private_runs": environment.flag("MEMBOARD_JUDGE_PRIVATE_RUNS", False),
        "daily_calls": daily_calls,
        "daily_tokens": amount("MEMBOARD_JUDGE_DAILY_TOKENS", daily_calls * _TOKENS_FOR_A_CALL),
        "concurrency": amount("MEMBOARD_JUDGE_CONCURRENCY", 16, least=0, most=256),
        "seconds": amount("MEMBOARD_JUDGE_SECONDS", 120, most=3600),
        "prompt_bytes": amount("MEMBOARD_JUDGE_PROMPT_BYTES", MIB // 4),
    }


def _key() -> str:
    """Read the API key. It must be ASCII, or the HTTP library would quote it in an error."""
    key = environment.text("MEMBOARD_JUDGE_KEY")
    if not re.fullmatch(r"[ -~]*", key):
        raise SettingError("MEMBOARD_JUDGE_KEY is not usable: one line of ASCII is expected.")
    return key


def _parameters() -> dict[str, Any]:
    given = environment.text("MEMBOARD_JUDGE_PARAMETERS", json.dumps(PARAMETERS))
    try:
        parameters = json.loads(given)
        json.dumps(parameters, allow_nan=False)
    except ValueError:
        parameters = None
    if not isinstance(parameters, dict) or parameters.keys() & NOT_PARAMETERS:
        raise SettingError(
            f"MEMBOARD_JUDGE_PARAMETERS is not usable: a JSON object such as "
            f"{json.dumps(PARAMETERS)} is expected, without {', '.join(NOT_PARAMETERS)}."
        )
    return parameters


def _prompts() -> dict[str, str]:
    """Read the operator's own prompts, each under its file's name without the `.txt`."""
    folder = environment.text("MEMBOARD_JUDGE_PROMPTS")
    if not folder:
        return {}
    try:
        files = [file for file in Path(folder).expanduser().iterdir() if file.suffix == ".txt"]
        prompts = {file.stem: file.read_text("utf-8-sig") for file in files}
    except (OSError, UnicodeError) as error:
        raise SettingError(
            f"MEMBOARD_JUDGE_PROMPTS is not usable: {error}. A folder of UTF-8 files is expected."
        ) from None
    for name, text in prompts.items():
        if "{answer}" not in text or "{question}" not in text:
            raise SettingError(
                f"MEMBOARD_JUDGE_PROMPTS: {name}.txt must say where its texts go, with "
                f"{', '.join(PLACEHOLDERS)}. Only the gold may be left out."
            )
    return prompts
