"""These template filters and tags format numbers and text. An unknown number is a dash, never 0."""

from collections.abc import Callable, Mapping
from functools import partial
from urllib.parse import quote

from django import template
from django.http import HttpRequest
from django.utils.html import format_html
from django.utils.http import urlencode
from django.utils.safestring import mark_safe

from leaderboard.board import number_formats
from leaderboard.board.sections import Section, source_name
from leaderboard.models import Release
from leaderboard.pages.path_text import guarded_path
from leaderboard.site import offered_benchmarks
from validation import text
from validation.benchmark import Benchmark

register = template.Library()
register.filter(source_name)
UNKNOWN = mark_safe('<span class="unknown" role="img" aria-label="unknown">–</span>')


def _figure(value: float | str | None, write: Callable[[float], str]) -> str:
    if value is None or isinstance(value, str):  # a template gives "" for a missing key
        return UNKNOWN
    return write(value)


@register.filter
def tenths(value: float | None) -> str:
    return _figure(value, number_formats.tenths)


@register.filter
def metric_figure(value: float | None, unit: str) -> str:
    return _figure(value, partial(number_formats.metric_figure, unit=unit))


@register.filter
def whole(value: float | None) -> str:
    return _figure(value, number_formats.whole)


@register.filter
def signed(value: float | None) -> str:
    return _figure(value, number_formats.signed)


@register.filter
def latency(value: float | None) -> str:
    return _figure(value, number_formats.latency)


@register.filter
def dollars(value: float | None) -> str:
    return _figure(value, number_formats.dollars)


@register.filter
def p_value(value: float) -> str:
    return "p < 0.001" if value < 0.001 else f"p = {value:.3f}"


@register.filter
def seconds(milliseconds: float | None) -> float | None:
    return None if milliseconds is None else milliseconds / 1000


@register.filter
def size(count: int) -> str:
    return text.size(count)


@register.filter
def shortened(words: str, most: int) -> str:
    """Cut long text in the middle, since names that begin alike differ at the end."""
    half = most // 2
    return words if len(words) <= most else f"{words[:half]}…{words[-half:]}"


@register.filter
def in_path(item_id: str) -> str:
    """Write an id as `{% url %}` would, for a link whose start is given to the template."""
    return quote(guarded_path(item_id))


@register.filter
def label_in(group: str, benchmark: Benchmark) -> str:
    return benchmark.label_of_group(group)


@register.filter
def get(mapping: Mapping[str, object], key: str) -> object:
    return mapping.get(key)


@register.filter
def markdown(words: str) -> str:
    """Render Markdown safely: HTML in it stays text, and a link cannot run a script."""
    from markdown_it import MarkdownIt  # most sites have no such text, and it is slow to import

    return mark_safe(MarkdownIt("js-default").render(words))


@register.simple_tag
def all_benchmarks() -> list[Benchmark]:
    return list(offered_benchmarks().values())


@register.simple_tag
def release_query(release: Release | None) -> str:
    """Return the query string that keeps a link to a board's other pages on this release."""
    return f"?{urlencode({'release': release.name})}" if release and not release.is_current else ""


@register.simple_tag
def sort_heading(
    request: HttpRequest, section: Section, key: str, label: str, first: str = "", css: str = "num"
) -> str:
    """Render a heading whose link sorts by its column, descending at first if `first` is "-"."""
    if section.cohort is None:
        return format_html('<th scope="col" class="{}">{}</th>', css, label)
    query = request.GET.copy()
    current = query.get("sort", "")
    state = {key: "ascending", f"-{key}": "descending"}.get(current, "none")
    query["sort"] = {key: f"-{key}", f"-{key}": key}.get(current, first + key)
    if query.get("cohort"):
        query.pop("page", None)
    pattern = (
        '<th scope="col" class="{}" aria-sort="{}"><a href="?{}#c-{}" rel="nofollow">{}</a></th>'
    )
    return format_html(pattern, css, state, query.urlencode(), section.key, label)
