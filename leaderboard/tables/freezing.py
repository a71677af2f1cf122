"""Freeze a release's board as a snapshot. `reading` opens one again."""

from collections.abc import Iterator
from dataclasses import replace

from django.utils.text import slugify
from pydantic import TypeAdapter

from leaderboard.board.filters import APART, Filters
from leaderboard.board.sections import whole_sections
from leaderboard.board.selection import Selection
from leaderboard.board_lock import changing_board
from leaderboard.models import Release, Snapshot
from leaderboard.models.snapshot import LONGEST_NAME
from leaderboard.refusals import not_possible
from leaderboard.tables.building import build_table, edition_of
from leaderboard.tables.content import BoardTable, Edition

STORED_TABLES = TypeAdapter(list[BoardTable])


def freeze(release: Release, name: str) -> Snapshot:
    """Store every table of the release's board under a new name, or raise `Refusal`."""
    name = " ".join(name.split())
    slug = _slug_of(name)
    if not name.isprintable() or not slug or max(len(name), len(slug)) > LONGEST_NAME:
        raise not_possible(
            f"A snapshot's name has up to {LONGEST_NAME} printable characters. Its address is "
            "made from its Latin letters and digits, so it needs at least one of those."
        )
    with changing_board():  # The lock keeps the board still while it is read.
        same_name = Snapshot.objects.filter(benchmark=release.benchmark, slug=slug)
        if taken := same_name.defer("tables").first():
            raise not_possible(
                f"The snapshot “{taken}” was taken on {taken.taken_at:%Y-%m-%d}, and is at "
                f"{taken.get_absolute_url()}. A snapshot never changes, so choose another name."
            )
        tables = list(_tables(release, edition_of(release, name)))
        if not tables:
            raise not_possible(f"The board of {release} has no result, so it cannot be frozen.")
        return Snapshot.objects.create(
            release=release,
            benchmark=release.benchmark,
            name=name,
            slug=slug,
            tables=STORED_TABLES.dump_json(tables).decode(),
        )


def _slug_of(name: str) -> str:
    """Return the name as an address has it. Dots count, since "v1.1" is not "v11"."""
    return slugify(name.replace(".", "-").replace("/", "-"))


def _tables(release: Release, edition: Edition) -> Iterator[BoardTable]:
    """Build the tables of each judge's view, in the order in which the board offers the views."""
    for view in Selection(release.benchmark, Filters(release=release.name)).views:
        selection = Selection(release.benchmark, Filters(release=release.name, judge=view.filter))
        for section in whole_sections(selection):
            table = build_table(selection, section, edition)
            needs_own_key = table.key == APART and view.judge
            yield replace(table, key=f"{APART}-{view.judge}") if needs_own_key else table
