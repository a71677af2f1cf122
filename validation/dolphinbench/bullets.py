from functools import cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

LIST_PARTS = ("bullet_list", "list_item", "paragraph", "inline")


@cache
def _parser() -> "MarkdownIt":
    # It is imported here, since few releases have this check and the import is slow.
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark")


def count_marks(text: str) -> int:
    return sum(map(text.count, "\n\r-+*_.)>#[]<`&\\!"))


def bullets_fit(text: str, wanted: dict[str, Any]) -> bool:
    counts = _word_counts(text, bool(wanted.get("only_bullets")))
    if not counts or min(counts) == 0:
        return False
    return (
        len(counts) <= wanted.get("max_items", len(counts))
        and len(counts) == wanted.get("exact_items", len(counts))
        and max(counts) <= wanted.get("max_words", max(counts))
    )


def _word_counts(text: str, only_bullets: bool) -> list[int] | None:
    """Return how many words each bullet has, or None if the text has a forbidden part."""
    counts: list[int] = []
    open_items: list[int | None] = []  # Each is a position in `counts`, or None in an ordered list.
    for token in _parser().parse(text):
        part = token.type.removesuffix("_open").removesuffix("_close")
        if only_bullets and (part not in LIST_PARTS or (part == "paragraph" and not open_items)):
            return None
        if token.type == "list_item_open":
            if token.markup in "-+*":
                open_items.append(len(counts))
                counts.append(0)
            else:
                open_items.append(None)
        elif token.type == "list_item_close":
            open_items.pop()
        elif token.type == "inline" and open_items and open_items[-1] is not None:
            words = []
            for child in token.children or ():
                if child.type in ("html_inline", "image"):
                    return None
                if child.type in ("text", "code_inline"):
                    words.append(child.content)
                elif child.type in ("softbreak", "hardbreak"):
                    words.append(" ")
            counts[open_items[-1]] += len("".join(words).split())
    return counts
