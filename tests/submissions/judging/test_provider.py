"""What each kind of reply from a compatible server comes to."""

from contextlib import closing

import pytest

from submissions.judging.provider import Outcome, Provider
from tests.support.judge import KEY, Response, completion, error

MESSAGES = [{"role": "user", "content": "Is it?"}]


@pytest.fixture
def provider(stand_in, settings):
    with closing(Provider("model", settings.JUDGE["parameters"])) as opened:
        yield opened


def reply_to(response, stand_in, provider):
    stand_in.reply = lambda call: response
    return provider.ask(MESSAGES)


def test_empty_cut_off_and_filtered_replies_are_no_verdict(stand_in, provider):
    for response, reason in [
        (completion(None), "empty"),
        (completion("Yes", "length"), "cut off"),
        (completion("No", "content_filter"), "content filter"),
        (error(400, "The prompt was filtered", "content_filter"), "content filter"),
        (error(400, "max_tokens is not supported at this context length"), "too long"),
    ]:
        reply = reply_to(response, stand_in, provider)
        assert reply.outcome == Outcome.NO_VERDICT
        assert reason in reply.reason
    assert len(stand_in.calls) == 5


def test_what_passes_is_told_from_what_lasts_and_never_quotes_the_key(stand_in, provider):
    for response, outcome in [
        (error(429, "Slow down"), Outcome.OUTAGE),
        (error(500, f"Header: Bearer {KEY}"), Outcome.OUTAGE),
        (Response(200, f"<html>{KEY[2:-2]}</html>"), Outcome.OUTAGE),
        (error(429, "You exceeded your quota", "insufficient_quota"), Outcome.REFUSAL),
        (error(401, f"Incorrect key {KEY[:5]}***{KEY[-4:]}"), Outcome.REFUSAL),
        (error(404, "No such model"), Outcome.REFUSAL),
        (Response(307, "", {"Location": "/v1/chat/completions"}), Outcome.REFUSAL),
    ]:
        reply = reply_to(response, stand_in, provider)
        assert reply.outcome == outcome
        assert KEY[-4:] not in reply.detail
        assert KEY[12:20] not in reply.detail
    assert len(stand_in.calls) == 7


@pytest.mark.parametrize(("header", "seconds"), [(7, 7), ("nan", 0), ("soon", 0), (10**9, 3600)])
def test_retry_after_is_kept_within_reason(stand_in, provider, header, seconds):
    assert reply_to(error(429, "", retry_after=header), stand_in, provider).retry_after == seconds


@pytest.mark.parametrize(
    ("refused", "taken"),
    [
        (["max_tokens", "temperature"], {"max_completion_tokens": 2048}),
        (["max_tokens", "max_completion_tokens"], {"temperature": 0}),
    ],
)
def test_refused_parameters_are_replaced_once(stand_in, provider, refused, taken):
    def reply(call):
        for name in refused:
            if name in call.body:
                return error(400, f"Unsupported parameter: '{name}'. Try 'max_completion_tokens'.")
        return True

    stand_in.reply = reply
    assert provider.ask(MESSAGES).text == "Yes."
    provider.ask(MESSAGES)
    assert [call.body for call in stand_in.calls[2:]] == [
        {"model": "model", "messages": MESSAGES, **taken}
    ] * 2


def test_librarys_own_variables_are_not_used(stand_in, settings, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "another-account")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Other: another-account")
    stand_in.use(settings, key="")
    with closing(Provider("model", {})) as provider:
        provider.ask(MESSAGES)
    assert "another-account" not in str(stand_in.calls[0].headers)
