"""Keep gold answers out of search engines, where an agent under test could find them."""

from typing import TypeVar

from django.http import HttpResponseBase

_Response = TypeVar("_Response", bound=HttpResponseBase)


def not_indexed(response: _Response) -> _Response:
    response["X-Robots-Tag"] = "noindex"
    return response
