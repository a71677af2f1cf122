"""Citing a result. A score means nothing without its cohort and its standing."""

from leaderboard.cohorts.ranking import Row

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


def _claim(row: Row) -> str:
    result = row.result
    low, high = result.interval
    release = result.release
    return (
        f"{row.name}: {result.score:.1f}% (95% interval {low:.1f} to {high:.1f}) on "
        f"{release.spec.name}, release {release.name}, under {result.cohort.label}"
    )


def cite_in_words(row: Row, url: str) -> str:
    return f"{_claim(row)}. {row.standing.sentence} Memboard, {url}"


def cite_in_bibtex(row: Row, url: str) -> str:
    title = _claim(row).translate(_TEX_ESCAPES)
    fields = {
        "title": f"{{{title}}}",
        "howpublished": f"Memboard, {row.result.trust} result",
        "note": row.standing.sentence.translate(_TEX_ESCAPES),
        "url": url,
        "year": row.result.created_at.year,
    }
    lines = ",\n".join(f"  {name} = {{{value}}}" for name, value in fields.items())
    return f"@misc{{memboard-{row.result.pk},\n{lines}\n}}"
