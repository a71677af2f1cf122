"""This module tracks the settings of each response, and checks the compact form's references.

The tables that references point into may come after the records.
"""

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
    """This class collects one file's settings as they are read."""

    def __init__(self) -> None:
        self.tools: list[str] = []
        self.prompt = ""
        self._default: Agent | None = None
        self._latest_settings: Any = None
        self._latest_agent: Agent | None = None
        self._uses_default = False
        self._own: dict[Agent, None] = {}
        self._table: list[Agent | None] = []
        self._lengths: Counter[str] = Counter()
        self._used: set[int] = set()
        # This has each record's highest reference into each table.
        self._highest: list[tuple[Place, str, int]] = []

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
                # One more than is listed shows that there are more.
                if agent and len(self._own) <= MOST_AGENTS:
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
                expected = "a position in its table, counting from 0,"
                wrong(place, key, strays[0], expected, "bad_reference")
            else:
                self._highest.append((place, key, max(values)))
                if key == "settings_ref" and len(self._used) < 1_000_000:  # No table is longer.
                    self._used.update(values)

    def check_references(self) -> None:
        names = {key: table for table, key in TABLES.items()}
        for place, key, position in self._highest:
            if position >= self._lengths[key]:
                place.problem(
                    "bad_reference",
                    f"A message has {key} {show(position)}, "
                    f"but {names[key]} has {self._lengths[key]:,} entries. "
                    "Make the file again with memboard compact.",
                    kind=key,
                )

    def agents(self) -> set[Agent]:
        """Return each pair of model and effort that gave at least one response."""
        used = [self._table[position] for position in self._used if position < len(self._table)]
        if self._uses_default:
            used.append(self._default)
        return set(filter(None, [*self._own, *used]))

    def _read(self, place: Place, label: str, settings: Any) -> Agent | None:
        # The JSON reader gives one object for repeated settings.
        if settings is self._latest_settings and self._latest_agent:
            return self._latest_agent
        agent = read_settings(place, label, settings)
        self._latest_settings = settings
        # Once there is a problem they are read each time, so that it counts in each record.
        self._latest_agent = None if place.findings.problems else agent
        if agent:
            self.tools = self.tools or tool_names(settings)
            self._see_prompt(settings.get("system_prompt"))
        return agent

    def _see_prompt(self, prompt: Any) -> None:
        if not self.prompt and type(prompt) is str:
            self.prompt = printable(prompt, PROMPT_SHOWN)
