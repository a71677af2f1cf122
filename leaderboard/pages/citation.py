"""Write citations. A result's has its cohort and its standing, which give the score meaning."""

from leaderboard.cohorts.ranking import Row
from leaderboard.models import Snapshot
from leaderboard.models.site import PRODUCT
from leaderboard.tables.content import Edition
from leaderboard.tables.latex_text import tex_of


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
    title = tex_of(claim_of(row))
    fields = {
        "author": f"{{{tex_of(site)}}}",
        "title": f"{{{title}}}",
        "howpublished": "Leaderboard result",
        "note": tex_of(row.standing.sentence),
        "url": url,
        "year": row.result.created_at.year,
    }
    return _bibtex(f"memboard-{row.result.pk}", fields)


def cite_snapshot_in_bibtex(snapshot: Snapshot, edition: Edition, url: str) -> str:
    title = tex_of(f"{edition.benchmark} leaderboard, snapshot “{edition.snapshot}”")
    release = f"release {edition.release}"
    if edition.is_synthetic:
        release += " (synthetic data)"
    if edition.release_sha256:
        release += f", SHA-256 {edition.release_sha256[:12]}"
    fields = {
        "author": f"{{{tex_of(edition.site)}}}",
        "title": f"{{{title}}}",
        "note": tex_of(f"Taken on {edition.taken_on}, of {release}"),
        "url": url,
        "year": edition.taken_on.year,
    }
    return _bibtex(f"{snapshot.benchmark}-{snapshot.slug}", fields)


def _bibtex(key: str, fields: dict[str, object]) -> str:
    lines = ",\n".join(f"  {name} = {{{value}}}" for name, value in fields.items())
    return f"@misc{{{key},\n{lines}\n}}"
