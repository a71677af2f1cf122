"""Makes a call to an OpenAI-compatible server, and tells what came of it."""

import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from email.utils import parsedate_to_datetime
from enum import Enum, auto
from typing import Any
from urllib.parse import parse_qsl

from django.conf import settings
from django.utils import timezone

from submissions.client.proxies import proxy_settings_checked
from submissions.judging.prompting import Messages
from validation.text import printable

CONNECT_SECONDS = 10
LONGEST_RETRY_AFTER = 3600
MOST_TOKENS = 10**9  # A larger count of tokens for one call is nonsense.
KEY_FRAGMENT = 8
OTHER_NAME = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}
UNSUPPORTED = re.compile(
    r"unsupported|not support|unrecogni[sz]ed|unknown|unexpected|not permitted|not allowed|"
    r"extra.forbidden|deprecated|only the default|invalid temperature|response_format",
    re.IGNORECASE,
)
NO_QUOTA = re.compile(
    r"insufficient.(quota|balance|credit|funds)|billing.hard|credit balance|"
    r"budget.(has been )?exceeded|exceeded.?budget|(usage|spend|spending) limit|key limit"
)
_BAD_KEY = re.compile(r"api.?key|authenticat|unauthori[sz]ed")
_BAD_MODEL = re.compile(r"(invalid|unknown|not a valid) model|model.not.(found|exist)")
FILTERED = re.compile(r"content.(filter|policy|management)|moderation|flagged")
TOO_LONG = re.compile(r"context.(length|size|window)|too (long|large)")
_JSON_REPLY = {"response_format": {"type": "json_object"}}


class Outcome(Enum):
    TEXT = auto()
    NO_VERDICT = auto()  # This case got no verdict, but another case may get one.
    OUTAGE = auto()  # An outage or a rate limit passes by itself.
    REFUSAL = auto()  # The key or the model was refused, or the quota is spent.


@dataclass(frozen=True)
class Reply:
    outcome: Outcome
    text: str = ""
    reason: str = ""  # This says why there is no verdict, in our words, for the public.
    detail: str = ""  # Only maintainers read this. It never holds the key.
    is_billed: bool = True
    input_tokens: int = 0
    output_tokens: int = 0
    retry_after: float = 0  # The server asked us to wait this many seconds.
    is_unexplained: bool = False  # The server refused the request, and did not say why.
    is_declined: bool = False  # The server filtered this prompt, or found it too long.


class _ServerError(Exception):
    """The server answered with an error, as its status or inside a reply whose status is 200."""

    def __init__(self, status: int, said: str, headers: Mapping[str, str]) -> None:
        super().__init__(status)
        self.status = status
        self.said = said
        self.headers = headers


class Provider:
    """A connection to the judge's server, which threads may share."""

    def __init__(self, model: str, parameters: dict[str, Any], wants_json: bool = False) -> None:
        # The library would send these to the judge's server: another account's ids and headers.
        for name in [name for name in os.environ if name.startswith("OPENAI_")]:
            del os.environ[name]
        import openai  # Importing it takes a second, which other processes are spared.

        self._added = _JSON_REPLY.keys() - parameters.keys()
        self._taken = _JSON_REPLY | parameters if wants_json else parameters
        self._model = model
        self._openai = openai
        # The library appends its path to the base address, so a query must be given apart.
        address, _, query_text = settings.JUDGE["url"].partition("?")
        query = dict(parse_qsl(query_text, keep_blank_values=True))
        key = settings.JUDGE["key"] or "none"  # The library insists on one.
        with proxy_settings_checked():
            http = openai.DefaultHttpxClient(follow_redirects=False)
        self._client = openai.OpenAI(
            base_url=address.removesuffix("/chat/completions"),
            default_query=query,
            api_key=key,
            # The library's own Azure client sends the key in this header.
            default_headers={"api-key": key} if "api-version" in query else None,
            max_retries=0,  # The library's retries would not be counted in the budget.
            timeout=openai.Timeout(settings.JUDGE["seconds"], connect=CONNECT_SECONDS),
            http_client=http,
        )
        self._create = self._client.chat.completions.with_raw_response.create

    @property
    def parameters(self) -> dict[str, Any]:
        """Return the judge's parameters, as they were in the last call that the server took."""
        return {name: value for name, value in self._taken.items() if name not in self._added}

    def close(self) -> None:
        self._client.close()

    def ask(self, messages: Messages) -> Reply:
        parameters = self._taken
        refused: set[str] = set()
        while True:
            try:
                return self._call(messages, parameters)
            except _ServerError as error:
                name = _refused_parameter(error.status, error.said, parameters)
                if not name:
                    return _from_error(error.status, error.said, error.headers)
                refused.add(name)
                parameters = _without(name, parameters, refused)
            except self._openai.APIConnectionError as error:
                return _from_silence(error.__cause__ or error)

    def _call(self, messages: Any, parameters: dict[str, Any]) -> Reply:
        try:
            response = self._create(model=self._model, messages=messages, extra_body=parameters)
        except self._openai.APIStatusError as error:
            refusal = error.response
            raise _ServerError(refusal.status_code, refusal.text, refusal.headers) from None
        if status := _status_in_body(response.text):
            raise _ServerError(status, response.text, response.headers)
        reply = _from_body(response.text)
        if reply.outcome == Outcome.TEXT:
            self._taken = parameters
        return reply


def _status_in_body(body: str) -> int | None:
    """Return the status of an error that came inside a 200, as OpenRouter sends them."""
    try:
        fields = json.loads(body)
        return None if fields.get("choices") else int(fields["error"]["code"])
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError):
        return None


def _refused_parameter(status: int, said: str, parameters: dict[str, Any]) -> str:
    """Return the first parameter that the error names, since a second is its replacement."""
    if status not in (400, 422) or not UNSUPPORTED.search(said) or TOO_LONG.search(said):
        return ""
    named = re.findall(r"\b(temperature|max_tokens|max_completion_tokens|response_format)\b", said)
    return next((name for name in named if name in parameters), "")


def _without(name: str, parameters: dict[str, Any], refused: set[str]) -> dict[str, Any]:
    rest = {key: value for key, value in parameters.items() if key != name}
    if name in OTHER_NAME and OTHER_NAME[name] not in refused:
        rest[OTHER_NAME[name]] = parameters[name]
    return rest


def _from_body(body: str) -> Reply:
    """Read a reply with care, since the library checks nothing and servers differ."""
    try:
        completion = json.loads(body)
        choice = completion["choices"][0]
        ending = choice.get("finish_reason")
        message = choice.get("message") or {}
        text = _text_of(message.get("content"))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return Reply(Outcome.OUTAGE, detail=f"The reply is no chat completion: {scrubbed(body)}")
    reply = Reply(
        Outcome.TEXT,
        text,
        input_tokens=_tokens(completion, "prompt_tokens"),
        output_tokens=_tokens(completion, "completion_tokens"),
    )
    if ending == "error" or choice.get("error"):
        detail = f"The reply broke off with an error: {scrubbed(body)}"
        return replace(reply, outcome=Outcome.OUTAGE, text="", detail=detail)
    if ending == "content_filter" or message.get("refusal"):
        reason = "its provider's content filter stopped the reply"
        reply = replace(reply, is_declined=True)
    elif ending == "length":
        reason = "the reply was cut off at its limit of tokens"
    elif not text.strip():
        reason = "the reply was empty"
    else:
        return reply
    return replace(reply, outcome=Outcome.NO_VERDICT, reason=reason)


def _text_of(content: Any) -> str:
    if isinstance(content, list):
        return "".join(part["text"] for part in content if part.get("type") == "text")
    return content if isinstance(content, str) else ""


def _tokens(completion: dict[str, Any], name: str) -> int:
    usage = completion.get("usage")
    count = usage.get(name) if isinstance(usage, dict) else None
    return count if isinstance(count, int) and 0 <= count <= MOST_TOKENS else 0


def _from_error(status: int, said: str, headers: Mapping[str, str]) -> Reply:
    """Classify an error by its words first, since an account's faults may come as 400 or 422."""
    words = said.lower()
    detail = f"HTTP {status}: {scrubbed(said)}"
    wait = _retry_after(headers)
    outage = Reply(Outcome.OUTAGE, detail=detail, is_billed=False, retry_after=wait)
    refusal = Reply(Outcome.REFUSAL, detail=detail, is_billed=False)
    no_verdict = Reply(Outcome.NO_VERDICT, detail=detail, is_billed=False)
    declined = replace(no_verdict, is_declined=True)
    if status in (400, 403) and FILTERED.search(words):
        return replace(declined, reason="its provider's content filter refused the prompt")
    if status == 402 and wait:
        return outage
    if status == 402 or NO_QUOTA.search(words):
        return replace(refusal, detail=f"The quota is exhausted. {detail}")
    if status in (408, 409, 425, 429) or status >= 500:
        return outage
    if status == 413 or TOO_LONG.search(words):
        return replace(declined, reason="the prompt is too long for it")
    if status == 401 or _BAD_KEY.search(words):
        # A server that refuses a key may quote the ends of it.
        return replace(refusal, detail=f"HTTP {status}: the key was refused.")
    if status in (400, 422) and not _BAD_MODEL.search(words):
        return replace(no_verdict, reason="its provider refused the request", is_unexplained=True)
    return refusal


def _from_silence(error: BaseException) -> Reply:
    """Describe a call that got no reply. It may be billed if it reached the server."""
    kind = type(error).__name__
    never_sent = kind in ("ConnectError", "ConnectTimeout", "ProxyError")
    detail = f"No reply: {kind}. {scrubbed(str(error))}"
    return Reply(Outcome.OUTAGE, detail=detail, is_billed=not never_sent)


def _retry_after(headers: Mapping[str, str]) -> float:
    """Return the seconds to wait, from a header that holds either seconds or a date."""
    value = headers.get("retry-after", "")
    seconds = 0.0
    with suppress(ValueError, TypeError):
        seconds = (parsedate_to_datetime(value) - timezone.now()).total_seconds()
    with suppress(ValueError):
        seconds = float(value)
    return min(seconds, LONGEST_RETRY_AFTER) if seconds > 0 else 0


def scrubbed(text: str, limit: int = 500) -> str:
    """Make the text safe to store or log, by removing the key and any long piece of it."""
    key = settings.JUDGE["key"]
    text = text[: limit + len(key)]
    if key:
        starts = range(max(1, len(key) - KEY_FRAGMENT + 1))
        pieces = "|".join(re.escape(key[start : start + KEY_FRAGMENT]) for start in starts)
        text = re.sub(rf"\S*(?:{pieces})\S*", "***", text)
    return printable(text, limit)
