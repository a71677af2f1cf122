"""The figures of a run, and the notes that concern it as a whole."""

import math
from typing import Any

from validation.dolphinbench.document import Document
from validation.dolphinbench.execution import Execution
from validation.dolphinbench.ingestion import Ingestion
from validation.dolphinbench.shapes import is_amount
from validation.dolphinbench.tables import MOST_AGENTS
from validation.sums import percentile, total


def check_totals(ingestion: Ingestion, tests: Execution) -> None:
    document: Document
    costs = [document.head.get("total_cost_usd") for document in (ingestion, tests)]
    message = "The {} add up to more than a float holds; finite totals are expected. Correct the wrong figures."
    for document, phase in (
        (ingestion, ingestion.phase),
        (tests, tests.phase),
        (tests, tests.grading),
    ):
        if not phase.is_finite():
            document.place.problem("total_not_finite", message.format("durations or token counts"))
    if not math.isfinite(total(cost for cost in costs if cost and is_amount(cost))):
        tests.place.problem("total_not_finite", message.format("two files' costs"), "cost")
    for document in (ingestion, tests):
        if document.head.get("total_cost_usd") == 0 and any(document.phase.tokens):
            note = f"{document.file} declares a cost of 0 although it used tokens, so the run's cost is understated."
            document.place.note("zero_cost", note, document.file)


def note_mixed_agents(ingestion: Ingestion, tests: Execution) -> None:
    agents = sorted(ingestion.tables.agents() | tests.tables.agents())[:MOST_AGENTS]
    if len(agents) > 1:
        names = ", ".join(f"{model} ({effort or 'default'} effort)" for model, effort in agents)
        mixed_in = tests if len(tests.tables.agents()) > 1 else ingestion
        mixed_in.place.note(
            "mixed_models",
            f"Responses come from more than one model or reasoning effort: {names}. The tests' model sets the cohort, "
            "and a run whose tests mix them has no rank.",
        )


def conditions(tests: Execution) -> dict[str, list[str]]:
    agents = tests.tables.agents()
    # The names that are kept might all be aliases of one model, so the rest must not vanish.
    rest = ["other models"] * (len(agents) > MOST_AGENTS)
    return {
        "model": sorted({agent.model for agent in agents})[:MOST_AGENTS] + rest,
        "effort": sorted({agent.effort for agent in agents})[:MOST_AGENTS],
    }


def evidence(ingestion: Ingestion, tests: Execution) -> dict[str, str]:
    models = sorted({agent.model for agent in ingestion.tables.agents() | tests.tables.agents()})[
        :MOST_AGENTS
    ]
    return {
        "Models": ", ".join(models),
        "Tools offered": ", ".join(tests.tables.tools or ingestion.tables.tools),
        "Start of the system prompt": tests.tables.prompt or ingestion.tables.prompt,
    }


def summarise(ingestion: Ingestion, tests: Execution) -> dict[str, Any]:
    passes = {
        persona: sum(int(tests.outcomes[persona, key].score) for key in keys)
        for persona, keys in tests.expected.items()
    }
    count, phases = len(tests.outcomes), {"ingestion": ingestion, "execution": tests}
    return {
        "score": 100 * sum(passes.values()) / count,
        "items": count,
        "metrics": {
            persona: 100 * passes[persona] / len(keys) for persona, keys in tests.expected.items()
        },
        "passes": sum(passes.values()),
        "tests": count,
        "passes_by_persona": passes,
        "total_cost_usd": total(document.head["total_cost_usd"] for document in phases.values()),
        "median_latency_seconds": percentile(tests.phase.durations, 0.5) / 1000,
        "p95_latency_seconds": percentile(tests.phase.durations, 0.95) / 1000,
        **{
            name: {**document.phase.summary(), "total_cost_usd": document.head["total_cost_usd"]}
            for name, document in phases.items()
        },
        "grading": tests.grading.summary(),
    }
