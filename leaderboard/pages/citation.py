"""Citing a result. A score means nothing without its cohort, so every form names it."""

from leaderboard.models import Result

_TEX_ESCAPES = str.maketrans(
    {
        **{mark: f"\\{mark}" for mark in "&%$#_"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "{": r"\textbraceleft{}",  # BibTeX counts even escaped braces
        "}": r"\textbraceright{}",
    }
)


def benchmark_name(result: Result) -> str:
    name = result.release.spec.name
    return f"{name} (synthetic)" if result.release.is_synthetic else name


def _claim(result: Result) -> str:
    low, high = result.interval
    release = result.release
    kind = "synthetic release" if release.is_synthetic else "release"
    return (
        f"{result}: {result.score:.1f}% (95% interval {low:.1f} to {high:.1f}) on "
        f"{release.spec.name}, {kind} {release.name}, under {result.cohort.label}"
    )


def sentence(result: Result, url: str) -> str:
    return f"{_claim(result)}. {result.trust.title()} result. Memboard, {url}"


def bibtex(result: Result, url: str) -> str:
    title = _claim(result).translate(_TEX_ESCAPES)
    fields = {
        "title": f"{{{title}}}",
        "howpublished": f"Memboard, {result.trust} result",
        "url": url,
        "year": result.created_at.year,
    }
    lines = ",\n".join(f"  {name} = {{{value}}}" for name, value in fields.items())
    return f"@misc{{memboard-{result.pk},\n{lines}\n}}"
