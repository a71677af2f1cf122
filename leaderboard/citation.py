"""Citing a result. A score means nothing without its cohort, so every form names it."""

import re

from leaderboard.models import Result

_TEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_TEX |= {"{": r"\textbraceleft{}", "}": r"\textbraceright{}"}  # BibTeX counts even escaped braces


def _claim(result: Result) -> str:
    low, high = result.interval
    release = f"{'synthetic ' * result.release.is_synthetic}release {result.release.name}"
    return (
        f"{result}: {result.score:.1f}% (95% interval {low:.1f} to {high:.1f}) on {result.release.spec.name}, "
        f"{release}, under {result.cohort.label}"
    )


def sentence(result: Result, url: str) -> str:
    return f"{_claim(result)}. {result.trust.title()} result. Memboard, {url}"


def bibtex(result: Result, url: str) -> str:
    title = re.sub(
        r"[\\~^{}&%$#_]", lambda match: _TEX.get(match[0], f"\\{match[0]}"), _claim(result)
    )
    fields = {
        "title": f"{{{title}}}",
        "howpublished": f"Memboard, {result.trust} result",
        "url": url,
        "year": result.created_at.year,
    }
    lines = ",\n".join(f"  {name} = {{{value}}}" for name, value in fields.items())
    return f"@misc{{memboard-{result.pk},\n{lines}\n}}"
