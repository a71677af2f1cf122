"""Put any text, such as a question's id, at the end of a page's address.

Browsers and proxies tidy away a path's segments that are empty, `.` or `..`, however those are
encoded. Such a segment therefore gets a tilde in front, which the view never sees.
"""

import re

from django.urls import register_converter
from django.urls.converters import PathConverter

ANY_TEXT = "any_text"  # the converter's name in a route
_FRAGILE_SEGMENT = re.compile(r"~*\.{0,2}")


def guarded_path(text: str) -> str:
    """Return the text as it stands in an address, before percent-encoding."""
    segments = text.split("/")
    return "/".join(f"~{each}" if _FRAGILE_SEGMENT.fullmatch(each) else each for each in segments)


class _AnyText(PathConverter):
    def to_url(self, value: str) -> str:
        return guarded_path(value)

    def to_python(self, value: str) -> str:
        return "/".join(
            each.removeprefix("~") if _FRAGILE_SEGMENT.fullmatch(each) else each
            for each in value.split("/")
        )


register_converter(_AnyText, ANY_TEXT)
