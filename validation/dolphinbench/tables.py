"""Which agent settings each response used, and the compact form's references. Tables may follow the records."""

from collections import Counter, defaultdict
from typing import Any

from validation.dolphinbench.conversation import Conversation
from validation.dolphinbench.settings import Agent, read_settings, tool_names
from validation.dolphinbench.shapes import is_count, wrong
from validation.findings import Place
from validation.text import printable, show

TABLES = {"settings_table": "settings_ref", "system_prompts": "content_ref"}
MOST_AGENTS = 20
PROMPT_SHOWN = 600


class Tables:
    """One file's settings, as they are met."""

    def __init__(self) -> None:
        self.tools: list[str] = []
        self.prompt = ""
        self._default: Agent | None = None
        self._latest: tuple[Any, Agent | None] = None, None
        self._uses_default = False
        self._own: dict[Agent, None] = {}
        self._table: list[Agent | None] = []
        self._lengths: Counter[str] = Counter()
        self._used: set[int] = set()
        self._highest: list[
            tuple[Place, str, int]
        ] = []  # each record's highest reference into each table

    def set_default(self, place: Place, settings: Any) -> None:
        self._default = self._read(place, "settings", settings)

    def add_row(self, place: Place, table: str, position: int, value: Any) -> None:
        self._lengths[TABLES[table]] += 1
        if table == "settings_table":
            self._table.append(self._read(place, f"{table}[{position}]", value))
        elif type(value) is not str:
            wrong(place, f"{table}[{position}]", value, "a string")
        else:
            self._see_prompt(value)

    def add_record(self, place: Place, conversation: Conversation) -> None:
        references: dict[str, list[Any]] = defaultdict(list)
        for label, message in conversation.responses:
            if "settings" in message:
                agent = self._read(place, f"{label}.settings", message["settings"])
                if (
                    agent and len(self._own) <= MOST_AGENTS
                ):  # one more than is listed shows that there are more
                    self._own[agent] = None
            elif "settings_ref" in message:
                references["settings_ref"].append(message["settings_ref"])
            else:
                self._uses_default = True
        for message in conversation.system:
            self._see_prompt(message.get("content"))
            if "content_ref" in message:
                references["content_ref"].append(message["content_ref"])
        for key, values in references.items():
            if strays := [value for value in values if not is_count(value)]:
                wrong(
                    place,
                    key,
                    strays[0],
                    "a position in its table, counting from 0,",
                    "bad_reference",
                )
            else:
                self._highest.append((place, key, max(values)))
                if key == "settings_ref" and len(self._used) < 1_000_000:  # no table is longer
                    self._used.update(values)

    def check_references(self) -> None:
        names = {key: table for table, key in TABLES.items()}
        for place, key, position in self._highest:
            if position >= self._lengths[key]:
                message = f"A message has {key} {show(position)}, but {names[key]} has {self._lengths[key]:,} entries."
                place.problem(
                    "bad_reference", f"{message} Make the file again with memboard compact.", key
                )

    def agents(self) -> set[Agent]:
        """Those that gave at least one response."""
        used = [self._table[position] for position in self._used if position < len(self._table)]
        return set(filter(None, [*self._own, *used, self._default if self._uses_default else None]))

    def _read(self, place: Place, label: str, settings: Any) -> Agent | None:
        if (
            settings is self._latest[0] and self._latest[1]
        ):  # the reader gives one object for repeated settings
            return self._latest[1]
        agent = read_settings(place, label, settings)
        self._latest = (
            settings,
            None if place.findings.problems else agent,
        )  # a fault counts in each record
        if agent:
            self.tools = self.tools or tool_names(settings)
            self._see_prompt(settings.get("system_prompt"))
        return agent

    def _see_prompt(self, prompt: Any) -> None:
        if not self.prompt and type(prompt) is str:
            self.prompt = printable(prompt, PROMPT_SHOWN)
