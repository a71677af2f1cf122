"""What each kind of reply from a compatible server comes to."""

from contextlib import closing

import pytest

from submissions.judging.provider import Outcome, Provider
from tests.support.judge import (
    ACCOUNT_FAULTS,
    KEY,
    KIMIS_TEMPERATURE,
    PASSING_FAULTS,
    Response,
    completion,
    error,
    inside_a_200,
)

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


@pytest.mark.parametrize("name", ACCOUNT_FAULTS)
def test_fault_of_the_account_is_a_refusal_under_any_status(stand_in, provider, name):
    reply = reply_to(ACCOUNT_FAULTS[name], stand_in, provider)
    assert (reply.outcome, reply.is_billed) == (Outcome.REFUSAL, False)


@pytest.mark.parametrize("name", PASSING_FAULTS)
def test_fault_that_passes_is_an_outage_and_gives_no_text(stand_in, provider, name):
    reply = reply_to(PASSING_FAULTS[name], stand_in, provider)
    assert (reply.outcome, reply.text) == (Outcome.OUTAGE, "")


def test_rate_limit_inside_a_200_is_unbilled_and_keeps_its_time(stand_in, provider):
    reply = reply_to(inside_a_200(error(429, "Slow down", retry_after=7)), stand_in, provider)
    assert (reply.is_billed, reply.retry_after) == (False, 7)


def test_key_that_is_refused_with_a_400_is_not_quoted(stand_in, provider):
    reply = reply_to(error(400, f"Incorrect API key: ***{KEY[-4:]}"), stand_in, provider)
    assert reply.detail == "HTTP 400: the key was refused."


@pytest.mark.parametrize("refusal", [KIMIS_TEMPERATURE, inside_a_200(KIMIS_TEMPERATURE)])
def test_temperature_that_kimi_refuses_is_left_out(stand_in, provider, refusal):
    stand_in.reply = lambda call: refusal if "temperature" in call.body else True
    assert provider.ask(MESSAGES).text == "Yes."
    assert provider.parameters == {"max_tokens": 2048}


@pytest.mark.parametrize("path", ["", "/", "/chat/completions"])
def test_address_may_have_a_query(stand_in, settings, path):
    stand_in.use(settings, url=f"{stand_in.url}{path}?api-version=2024-10-21")
    with closing(Provider("model", {})) as provider:
        assert provider.ask(MESSAGES).text == "Yes."
    assert stand_in.calls[0].query == "api-version=2024-10-21"
    assert stand_in.calls[0].headers["api-key"] == KEY


def test_json_is_asked_for_unless_the_server_refuses_that(stand_in):
    refusal = error(400, "'response_format.type' must be 'json_schema' or 'text'")
    with closing(Provider("model", {"temperature": 0}, wants_json=True)) as provider:
        provider.ask(MESSAGES)
        assert stand_in.calls[0].body["response_format"] == {"type": "json_object"}
        assert provider.parameters == {"temperature": 0}
        stand_in.reply = lambda call: refusal if "response_format" in call.body else True
        assert provider.ask(MESSAGES).text == "Yes."
