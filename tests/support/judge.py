"""A stand-in for an OpenAI-compatible server, on loopback. It is no model: a function replies.

with StandIn(lambda call: call.gold in call.answer) as stand_in:
    stand_in.use(settings)  # or give `stand_in.environment()` to real processes
    submit(...)
    work_off_judgings()
"""

import json
import os
import re
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Lock, Thread
from unittest import mock
from urllib.parse import urlsplit

KEY = "sk-stand-in-3f9a1c77e5b2d048"
MODEL = "stand-in"
TOKENS = {"prompt_tokens": 100, "completion_tokens": 2}


@dataclass
class Call:
    number: int  # from 1
    body: dict
    headers: dict
    query: str = ""
    at: float = field(default_factory=time.monotonic)

    @property
    def prompt(self):
        return self.body["messages"][-1]["content"]

    def _fenced(self, tag):
        """Empty unless the prompt is a built-in one."""
        found = re.search(rf"<({tag})-(\w{{24}})>\n(.*?)\n</\1-\2>", self.prompt, re.DOTALL)
        return found[3] if found else ""

    @property
    def question(self):
        return self._fenced("question")

    @property
    def gold(self):
        return self._fenced("reference|rubric")

    @property
    def answer(self):
        return self._fenced("answer")


@dataclass
class Response:
    status: int
    body: object
    headers: dict = field(default_factory=dict)


def completion(content, finish_reason="stop"):
    message = {"role": "assistant", "content": content}
    choice = {"index": 0, "message": message, "finish_reason": finish_reason}
    return Response(200, {"object": "chat.completion", "choices": [choice], "usage": TOKENS})


def error(status, message, code=None, retry_after=None):
    headers = {"Retry-After": str(retry_after)} if retry_after else {}
    return Response(status, {"error": {"message": message, "code": code}}, headers)


def inside_a_200(response):
    """OpenRouter sends some errors so, with their status as the code."""
    message = response.body["error"]["message"]
    return Response(200, {"error": {"code": response.status, "message": message}}, response.headers)


# These follow public reports of what each provider sends. None was tried against the provider.
ACCOUNT_FAULTS = {
    "Gemini's bad key": Response(
        400,
        [{"error": {"code": 400, "message": "API key not valid. Please pass a valid API key."}}],
    ),
    "Anthropic's spending limit": error(400, "You have reached your specified API usage limits."),
    "LiteLLM's budget": Response(422, {"error": {"message": "Over", "type": "budget_exceeded"}}),
    "OpenRouter's credits": error(402, "This request requires more credits.", 402),
    "OpenRouter's credits in a 200": inside_a_200(error(402, "Add more credits.")),
    "OpenRouter's unknown model": error(400, "stand-in is not a valid model ID", 400),
}
PASSING_FAULTS = {
    "OpenRouter's rate limit in a 200": inside_a_200(error(429, "Rate limit exceeded")),
    "OpenRouter's 402 with a time": error(402, "Insufficient credits", 402, retry_after=0.01),
    "OpenRouter's broken reply": completion("No", "error"),
}
KIMIS_TEMPERATURE = error(400, "invalid temperature: only 1 is allowed for this model")


def after_thinking(verdict):
    """The chat template held the opening tag, and the thoughts begin with the opposite word."""
    if verdict:
        return "No rule is broken, as far as I can see.</think>\n\nyes"
    return "Yes, it is on the topic, but it names another thing.</think>\n\nno"


def after_reasons(verdict):
    """Mem0's LoCoMo prompt asks for a sentence of reasons, and then a label."""
    return "No date is given, but I can tell. " + json.dumps(
        {"label": "CORRECT" if verdict else "WRONG"}
    )


def holds_the_gold(call):
    return call.gold.casefold() in call.answer.casefold()


class StandIn:
    """`reply` takes a `Call`. It gives a verdict, a reply's text, or a whole `Response`."""

    def __init__(self, reply=holds_the_gold, seconds=0):
        self.reply = reply
        self.seconds = seconds
        self.calls = []
        self.in_flight = 0
        self.most_in_flight = 0
        self._lock = Lock()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.stand_in = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def __enter__(self):
        Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *error):
        self._server.shutdown()
        self._server.server_close()

    def environment(self, **variables):
        """Each further variable is named without its `MEMBOARD_JUDGE_`, as in `model="other"`."""
        values = {"url": self.url, "model": MODEL, "key": KEY, **variables}
        return {f"MEMBOARD_JUDGE_{name.upper()}": str(value) for name, value in values.items()}

    def use(self, settings, **variables):
        """Makes it this process's judge, as a restart with these variables would."""
        from memboard.judge_settings import read_judge
        from submissions.judging.registration import register_judges

        with mock.patch.dict(os.environ, self.environment(**variables)):
            settings.JUDGE = read_judge()
        register_judges()

    def respond(self, body, headers, query=""):
        with self._lock:
            call = Call(len(self.calls) + 1, body, headers, query)
            self.calls.append(call)
            self.in_flight += 1
            self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            reply = self.reply(call)
            time.sleep(self.seconds)
        finally:
            with self._lock:
                self.in_flight -= 1
        if isinstance(reply, bool):
            reply = "Yes." if reply else "No."
        return reply if isinstance(reply, Response) else completion(reply)


class _Server(ThreadingHTTPServer):
    request_queue_size = 256


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):  # tests kill their clients
            super().handle()

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        response = error(404, "No such route")
        address = urlsplit(self.path)
        if address.path == "/v1/chat/completions":
            response = self.server.stand_in.respond(body, headers, address.query)
        data = json.dumps(response.body).encode()
        self.send_response(response.status)
        fixed = {"Content-Type": "application/json", "Content-Length": len(data)}
        for name, value in (fixed | response.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *arguments):
        pass
