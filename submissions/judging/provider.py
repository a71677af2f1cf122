"""One call to an OpenAI-compatible server, and what came of it. Only this module uses `openai`."""

import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from enum import Enum, auto
from typing import Any

from django.conf import settings
from django.utils import timezone

from submissions.judging.prompting import Messages
from validation.text import printable

CONNECT_SECONDS = 10
LONGEST_RETRY_AFTER = 3600
MOST_TOKENS = 10**9  # of one call; a count beyond it is nonsense
KEY_FRAGMENT = 8
OTHER_NAME = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}
UNSUPPORTED = re.compile(
    r"unsupported|not support|unrecogni[sz]ed|unknown|unexpected|not permitted|not allowed|"
    r"extra.forbidden|deprecated|only the default",
    re.IGNORECASE,
)
NO_QUOTA = re.compile(r"insufficient.(quota|balance|credit|funds)|billing.hard|credit balance")
FILTERED = re.compile(r"content.(filter|policy|management)|moderation|flagged")
TOO_LONG = re.compile(r"context.(length|size|window)|too (long|large)")


class Outcome(Enum):
    TEXT = auto()
    NO_VERDICT = auto()  # on this case. Another case may get one
    OUTAGE = auto()  # or a rate limit. It passes by itself
    REFUSAL = auto()  # of the key or the model, or an exhausted quota. Somebody must act


@dataclass(frozen=True)
class Reply:
    outcome: Outcome
    text: str = ""
    reason: str = ""  # why it is no verdict, in words of ours that the public may read
    detail: str = ""  # for maintainers, without the key
    is_billed: bool = True
    input_tokens: int = 0
    output_tokens: int = 0
    retry_after: float = 0  # in seconds, if the server named a time


class Provider:
    """Threads may share one. `parameters` are those of the last call that the server took."""

    def __init__(self, model: str, parameters: dict[str, Any]) -> None:
        # The library would send these to the judge's server: another account's ids and headers.
        for name in [name for name in os.environ if name.startswith("OPENAI_")]:
            del os.environ[name]
        import openai  # which takes a second, so no other process pays for it

        self.parameters = parameters
        self._model = model
        self._openai = openai
        self._client = openai.OpenAI(
            base_url=settings.JUDGE["url"],
            api_key=settings.JUDGE["key"] or "none",  # it insists on one
            max_retries=0,  # its own retries would pass the budget by
            timeout=openai.Timeout(settings.JUDGE["seconds"], connect=CONNECT_SECONDS),
            http_client=openai.DefaultHttpxClient(follow_redirects=False),
        )
        self._create = self._client.chat.completions.with_raw_response.create

    def close(self) -> None:
        self._client.close()

    def ask(self, messages: Messages) -> Reply:
        parameters = self.parameters
        refused: set[str] = set()
        while True:
            try:
                return self._call(messages, parameters)
            except self._openai.APIStatusError as error:
                said = error.response.text
                name = _refused_parameter(error.status_code, said, parameters)
                if not name:
                    return _from_error(error.status_code, said, error.response.headers)
                refused.add(name)
                parameters = _without(name, parameters, refused)
            except self._openai.APIConnectionError as error:
                return _from_silence(error.__cause__ or error)

    def _call(self, messages: Any, parameters: dict[str, Any]) -> Reply:
        response = self._create(model=self._model, messages=messages, extra_body=parameters)
        reply = _from_body(response.text)
        if reply.outcome == Outcome.TEXT:
            self.parameters = parameters
        return reply


def _refused_parameter(status: int, said: str, parameters: dict[str, Any]) -> str:
    """An error may name the refused one and then its replacement, so the first counts."""
    if status not in (400, 422) or not UNSUPPORTED.search(said) or TOO_LONG.search(said):
        return ""
    named = re.findall(r"\b(temperature|max_tokens|max_completion_tokens)\b", said)
    return next((name for name in named if name in parameters), "")


def _without(name: str, parameters: dict[str, Any], refused: set[str]) -> dict[str, Any]:
    rest = {key: value for key, value in parameters.items() if key != name}
    if name in OTHER_NAME and OTHER_NAME[name] not in refused:
        rest[OTHER_NAME[name]] = parameters[name]
    return rest


def _from_body(body: str) -> Reply:
    """The library checks no reply's shape, and compatible servers differ."""
    try:
        completion = json.loads(body)
        choice = completion["choices"][0]
        ending = choice.get("finish_reason")
        message = choice.get("message") or {}
        text = _text_of(message.get("content"))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return Reply(Outcome.OUTAGE, detail=f"The reply is no chat completion: {scrubbed(body)}")
    reason = ""
    if ending == "content_filter" or message.get("refusal"):
        reason = "its provider's content filter stopped the reply"
    elif ending == "length":
        reason = "the reply was cut off at its limit of tokens"
    elif not text.strip():
        reason = "the reply was empty"
    return Reply(
        Outcome.NO_VERDICT if reason else Outcome.TEXT,
        text,
        reason,
        input_tokens=_tokens(completion, "prompt_tokens"),
        output_tokens=_tokens(completion, "completion_tokens"),
    )


def _text_of(content: Any) -> str:
    if isinstance(content, list):
        return "".join(part["text"] for part in content if part.get("type") == "text")
    return content if isinstance(content, str) else ""


def _tokens(completion: dict[str, Any], name: str) -> int:
    usage = completion.get("usage")
    count = usage.get(name) if isinstance(usage, dict) else None
    return count if isinstance(count, int) and 0 <= count <= MOST_TOKENS else 0


def _from_error(status: int, said: str, headers: Mapping[str, str]) -> Reply:
    words = said.lower()
    # A server that refuses a key may quote the ends of it.
    detail = f"HTTP {status}: {'the key was refused.' if status == 401 else scrubbed(said)}"
    if status == 402 or NO_QUOTA.search(words):
        return Reply(Outcome.REFUSAL, detail=f"The quota is exhausted. {detail}", is_billed=False)
    if status in (408, 409, 425, 429) or status >= 500:
        wait = _retry_after(headers)
        return Reply(Outcome.OUTAGE, detail=detail, is_billed=False, retry_after=wait)
    if status in (400, 403) and FILTERED.search(words):
        reason = "its provider's content filter refused the prompt"
    elif status == 413 or TOO_LONG.search(words):
        reason = "the prompt is too long for it"
    elif status in (400, 422):
        reason = "its provider refused the request"
    else:
        return Reply(Outcome.REFUSAL, detail=detail, is_billed=False)
    return Reply(Outcome.NO_VERDICT, reason=reason, detail=detail, is_billed=False)


def _from_silence(error: BaseException) -> Reply:
    """A call that reached the server may be billed, though no reply came."""
    kind = type(error).__name__
    never_sent = kind in ("ConnectError", "ConnectTimeout", "ProxyError")
    detail = f"No reply: {kind}. {scrubbed(str(error))}"
    return Reply(Outcome.OUTAGE, detail=detail, is_billed=not never_sent)


def _retry_after(headers: Mapping[str, str]) -> float:
    """The header holds a number of seconds or a date."""
    value = headers.get("retry-after", "")
    seconds = 0.0
    with suppress(ValueError, TypeError):
        seconds = (parsedate_to_datetime(value) - timezone.now()).total_seconds()
    with suppress(ValueError):
        seconds = float(value)
    return min(seconds, LONGEST_RETRY_AFTER) if seconds > 0 else 0


def scrubbed(text: str, limit: int = 500) -> str:
    """Fit to store or log: without the key, or any long piece of it."""
    key = settings.JUDGE["key"]
    text = text[: limit + len(key)]
    if key:
        starts = range(max(1, len(key) - KEY_FRAGMENT + 1))
        pieces = "|".join(re.escape(key[start : start + KEY_FRAGMENT]) for start in starts)
        text = re.sub(rf"\S*(?:{pieces})\S*", "***", text)
    return printable(text, limit)
