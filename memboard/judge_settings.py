"""The site judge's settings, from the environment."""

from typing import Any

from memboard import environment


def read_judge() -> dict[str, Any]:
    """Empty where the site has no judge."""
    address = environment.url("MEMBOARD_JUDGE_URL", "http", "https")
    return {"url": address} if address else {}
