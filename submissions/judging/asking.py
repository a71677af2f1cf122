"""Asks the judge about many cases at once, and asks again where no verdict came."""

import random
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import islice
from queue import Empty, SimpleQueue
from threading import Event, Thread
from typing import Protocol

from django.conf import settings

from submissions.judging.prompting import Messages, bytes_in
from submissions.judging.provider import Outcome, Provider, Reply, scrubbed
from submissions.judging.replies import without_thinking

TRIES = 3  # A case is asked this many times before it counts as unjudged.
OUTAGE_TRIES = 5
FIRST_PAUSE = 0.5  # The pause is in seconds, and doubles with each try.
LONGEST_PAUSE = 60  # A longer pause is not worth holding a worker for.
# The turn stops here, so that a useless judge does not spend a whole run's calls.
MOST_UNJUDGED = 20
LAST_REPLIES_SECONDS = 4  # A worker that must end waits this long for the calls in flight.
TICK = 0.1
_BYTES_IN_A_TOKEN = 4  # This is usual for English. The provider's own count corrects it upwards.


@dataclass(frozen=True)
class Ask:
    key: str
    messages: Messages
    read: Callable[[str], bool | None]  # This reads the verdict from a reply's text.

    @property
    def likely_tokens(self) -> int:
        return bytes_in(self.messages) // _BYTES_IN_A_TOKEN


@dataclass
class Batch:
    """The replies that have come since the last batch, and the sizes of the next calls."""

    verdicts: dict[str, bool] = field(default_factory=dict)
    unbilled: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    tokens_owed: int = 0  # The replies cost this much more than was counted before their calls.
    wanted_tokens: list[int] = field(default_factory=list)  # Each wanted call has an estimate.


class Ledger(Protocol):
    def settle(self, batch: Batch, wanted: int) -> int:
        """Store the batch, and count and return how many of the wanted calls may be made."""


@dataclass
class Answers:
    verdicts: dict[str, bool] = field(default_factory=dict)
    unjudged: dict[str, Reply] = field(default_factory=dict)  # This has each case's last reply.
    trouble: Reply | None = None  # This outage or refusal left some cases unasked.

    @property
    def gave_up(self) -> bool:
        return len(self.unjudged) >= MOST_UNJUDGED


@dataclass
class _Call:
    ask: Ask
    tries: int = 0
    outages: int = 0
    replies_before_outage: int = 0
    due: float = 0


class Asking:
    """Keeps several calls in flight. Only the caller's thread uses the ledger.

    A call keeps its place until its verdict is stored, so a killed process loses few verdicts.
    """

    def __init__(self, provider: Provider, ledger: Ledger, must_end: Event | None = None) -> None:
        self._provider = provider
        self._ledger = ledger
        self._must_end = must_end or Event()
        self._places = max(1, settings.JUDGE["concurrency"])
        self._waiting: deque[_Call] = deque()
        # A call that pauses keeps its place, so a rate limit slows all of the work down.
        self._pausing: list[_Call] = []
        self._in_flight = 0
        self._arrived: SimpleQueue[tuple[_Call, Reply]] = SimpleQueue()
        self._replies = 0  # This counts the replies that showed the server to be up.
        self._is_halted = False
        self._answers = Answers()

    def ask_all(self, asks: list[Ask]) -> Answers:
        """Ask about every case, until the ledger or the provider allows no more calls."""
        self._waiting.extend(_Call(ask) for ask in asks)
        batch = Batch()
        while not self._must_end.is_set():
            wanted = self._wanted()
            batch.wanted_tokens = [call.ask.likely_tokens for call in islice(self._waiting, wanted)]
            granted = self._ledger.settle(batch, wanted) if wanted or batch != Batch() else 0
            for _ in range(granted):
                self._send(self._waiting.popleft())
            may_go_on = self._pausing and not self._is_halted and granted == wanted
            if not self._in_flight and not may_go_on:
                return self._answers
            batch = self._collect()
        self._ledger.settle(batch, 0)
        deadline = time.monotonic() + LAST_REPLIES_SECONDS
        while self._in_flight and time.monotonic() < deadline:
            self._ledger.settle(self._collect(), 0)
        return self._answers

    def _wanted(self) -> int:
        if self._is_halted:
            return 0
        now = time.monotonic()
        self._waiting.extendleft(call for call in self._pausing if call.due <= now)
        self._pausing = [call for call in self._pausing if call.due > now]
        return min(len(self._waiting), self._places - self._in_flight - len(self._pausing))

    def _send(self, call: _Call) -> None:
        self._in_flight += 1
        # A pool's threads would keep an ending process waiting for a slow server.
        Thread(target=self._call, args=[call], daemon=True).start()

    def _call(self, call: _Call) -> None:
        try:
            reply = self._provider.ask(call.ask.messages)
        except Exception as error:  # Otherwise the call's place would stay taken for ever.
            reply = Reply(Outcome.OUTAGE, detail=scrubbed(repr(error)))
        self._arrived.put((call, reply))

    def _collect(self) -> Batch:
        batch = Batch()
        try:
            self._take(*self._arrived.get(timeout=TICK), batch)
            while True:
                self._take(*self._arrived.get_nowait(), batch)
        except Empty:
            return batch

    def _take(self, call: _Call, reply: Reply, batch: Batch) -> None:
        self._in_flight -= 1
        batch.input_tokens += reply.input_tokens
        batch.output_tokens += reply.output_tokens
        counted = call.ask.likely_tokens
        if reply.is_billed:
            batch.tokens_owed += max(0, reply.input_tokens - counted) + reply.output_tokens
        else:
            batch.unbilled += 1
            batch.tokens_owed -= counted
        if reply.outcome in (Outcome.OUTAGE, Outcome.REFUSAL):
            self._ride_out(call, reply)
            return
        self._replies += 1
        if reply.outcome == Outcome.NO_VERDICT:
            self._try_again(call, reply)
        elif (verdict := call.ask.read(without_thinking(reply.text))) is None:
            self._try_again(call, replace(reply, reason="the reply could not be read"))
        else:
            batch.verdicts[call.ask.key] = verdict
            self._answers.verdicts[call.ask.key] = verdict

    def _try_again(self, call: _Call, reply: Reply) -> None:
        call.tries += 1
        if call.tries < TRIES:
            self._waiting.appendleft(call)
            return
        detail = reply.detail or f"The reply was: {scrubbed(reply.text, 200)}"
        self._answers.unjudged[call.ask.key] = replace(reply, detail=detail)
        if self._answers.gave_up:
            self._is_halted = True

    def _ride_out(self, call: _Call, reply: Reply) -> None:
        if not call.outages:
            call.replies_before_outage = self._replies
        pause = reply.retry_after or FIRST_PAUSE * 2**call.outages
        call.outages += 1
        will_last = reply.outcome == Outcome.REFUSAL or pause > LONGEST_PAUSE
        if call.outages < OUTAGE_TRIES and not will_last:
            call.due = time.monotonic() + pause * random.uniform(1, 1.25)
            self._pausing.append(call)
            return
        self._answers.trouble = reply
        # If others were answered meanwhile, this case alone is put off.
        if will_last or self._replies == call.replies_before_outage:
            self._is_halted = True
