"""This module works out a run's figures, and the notes that concern it as a whole."""

import math
from statistics import median

from validation.dolphinbench.document import COST, Document
from validation.dolphinbench.execution import Execution
from validation.dolphinbench.ingestion import Ingestion
from validation.dolphinbench.shapes import is_amount
from validation.dolphinbench.tables import MOST_AGENTS
from validation.report import Costs, PhaseTotals, Summary
from validation.sums import percentile, total


def check_totals(ingestion: Ingestion, tests: Execution) -> None:
    phases = [(ingestion, ingestion.phase), (tests, tests.phase), (tests, tests.grading)]
    for document, phase in phases:
        if not phase.is_finite():
            document.place.problem("total_not_finite", _too_large("durations or token counts"))
    costs = [ingestion.head.get(COST, 0), tests.head.get(COST, 0)]
    if not math.isfinite(total(filter(is_amount, costs))):
        tests.place.problem("total_not_finite", _too_large("two files' costs"), "cost")
    for document in (ingestion, tests):
        if document.head.get(COST) == 0 and any(document.phase.tokens):
            document.place.note(
                "zero_cost",
                f"{document.file} declares a cost of 0 although it used tokens, "
                "so the run's cost is understated.",
                document.file,
            )


def _too_large(amounts: str) -> str:
    return (
        f"The {amounts} add up to more than a float holds; finite totals are expected. "
        "Correct the wrong figures."
    )


def note_mixed_agents(ingestion: Ingestion, tests: Execution) -> None:
    agents = sorted(ingestion.tables.agents() | tests.tables.agents())[:MOST_AGENTS]
    if len(agents) > 1:
        names = ", ".join(f"{model} ({effort or 'default'} effort)" for model, effort in agents)
        mixed_in = tests if len(tests.tables.agents()) > 1 else ingestion
        mixed_in.place.note(
            "mixed_models",
            f"Responses come from more than one model or reasoning effort: {names}. "
            "The tests' model sets the cohort, and a run whose tests mix them has no rank.",
        )


def conditions(tests: Execution) -> dict[str, list[str]]:
    agents = tests.tables.agents()
    models = sorted({agent.model for agent in agents})[:MOST_AGENTS]
    efforts = sorted({agent.effort for agent in agents})[:MOST_AGENTS]
    if len(agents) > MOST_AGENTS:
        # The names that are kept might all be aliases of one model, so the rest must not vanish.
        models.append("other models")
    return {"model": models, "effort": efforts}


def evidence(ingestion: Ingestion, tests: Execution) -> dict[str, str]:
    agents = ingestion.tables.agents() | tests.tables.agents()
    models = sorted({agent.model for agent in agents})
    return {
        "Models": ", ".join(models[:MOST_AGENTS]),
        "Tools offered": ", ".join(tests.tables.tools or ingestion.tables.tools),
        "Start of the system prompt": tests.tables.prompt or ingestion.tables.prompt,
    }


def summarise(ingestion: Ingestion, tests: Execution) -> Summary:
    """Return the run's summary. A partial run may have no tests yet, and no costs."""
    passes = {}
    rates = {}
    for persona in tests.expected:
        scores = [one.score for (own, _), one in tests.outcomes.items() if own == persona]
        if scores:
            passes[persona] = int(sum(scores))
            rates[persona] = 100 * passes[persona] / len(scores)
    count = len(tests.outcomes)
    return {
        "score": 100 * sum(passes.values()) / count if count else 0.0,
        "items": count,
        "metrics": rates,
        "passes": sum(passes.values()),
        "tests": count,
        "passes_by_persona": passes,
        **_costs(ingestion, tests),
        "ingestion": _totals_with_cost(ingestion),
        "execution": _totals_with_cost(tests),
        "grading": tests.grading.summary(),
    }


def _costs(ingestion: Ingestion, tests: Execution) -> Costs:
    costs: Costs = {}
    if COST in ingestion.head and COST in tests.head:
        costs["total_cost_usd"] = total([ingestion.head[COST], tests.head[COST]])
    if durations := tests.phase.durations:
        costs["median_latency_seconds"] = percentile(durations, 0.5) / 1000
        costs["p95_latency_seconds"] = percentile(durations, 0.95) / 1000
    if tests.phase.input_tokens:
        costs["median_input_tokens"] = median(tests.phase.input_tokens)
    return costs


def _totals_with_cost(document: Document) -> PhaseTotals:
    totals = document.phase.summary()
    if COST in document.head:
        totals["total_cost_usd"] = document.head[COST]
    return totals
