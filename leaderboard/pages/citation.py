"""Write a result's citation, always with its cohort and standing, which give the score meaning."""

from leaderboard.cohorts.ranking import Row
from leaderboard.models.site import PRODUCT

TEX_ESCAPES = str.maketrans(
    {
        **{mark: f"\\{mark}" for mark in "&%$#_"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "{": r"\textbraceleft{}",  # BibTeX counts even escaped braces
        "}": r"\textbraceright{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
    }
)


def claim_of(row: Row) -> str:
    result = row.result
    low, high = result.interval
    release = result.release
    return (
        f"{row.name}: {result.score:.1f}% (95% interval {low:.1f} to {high:.1f}) on "
        f"{release.spec.name}, release {release.name}, under {result.cohort.label}"
    )


def cite_in_words(row: Row, url: str, site: str = PRODUCT) -> str:
    return f"{claim_of(row)}. {row.standing.sentence} {site}, {url}"


def cite_in_bibtex(row: Row, url: str, site: str = PRODUCT) -> str:
    title = claim_of(row).translate(TEX_ESCAPES)
    fields = {
        "title": f"{{{title}}}",
        "howpublished": f"{site.translate(TEX_ESCAPES)}, {row.result.trust} result",
        "note": row.standing.sentence.translate(TEX_ESCAPES),
        "url": url,
        "year": row.result.created_at.year,
    }
    lines = ",\n".join(f"  {name} = {{{value}}}" for name, value in fields.items())
    return f"@misc{{memboard-{row.result.pk},\n{lines}\n}}"
