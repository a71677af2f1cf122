"""These HTTP clients use the environment's proxy, and say so when that proxy is at fault."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.request import getproxies, proxy_bypass

import httpx

from validation.limits import SettingError

_VARIABLES = "ALL_PROXY, HTTPS_PROXY, HTTP_PROXY"


@contextmanager
def proxy_settings_checked() -> Iterator[None]:
    """Raise `SettingError` if a client that is made inside cannot use the proxy variables.

    The library's own message is left out, since it may quote the proxy's password.
    """
    try:
        yield
    except ImportError:
        raise SettingError(
            "A SOCKS proxy is set, and the socksio package is missing. Run: pip install socksio"
        ) from None
    except Exception as error:
        # The openai package has its own copy of httpx, and so another InvalidURL class.
        if not isinstance(error, ValueError) and type(error).__name__ != "InvalidURL":
            raise
        raise SettingError(
            f"One of {_VARIABLES} and NO_PROXY cannot be used. A proxy's address looks like "
            "socks5://host:1080, and starts with http://, https://, socks5:// or socks5h://. "
            "NO_PROXY lists host names, with commas between them."
        ) from None


class ProxyAwareClient(httpx.Client):
    """Raises `SettingError` for unusable proxy variables, and `ProxyError` for a failing proxy."""

    def __init__(self, **options: Any) -> None:
        with proxy_settings_checked():
            super().__init__(**options)

    def send(self, request: httpx.Request, **options: Any) -> httpx.Response:
        try:
            return super().send(request, **options)
        except httpx.ConnectError as error:
            if not _has_proxy(request.url):
                raise
            reason = f"the connection through the proxy failed ({error})"
        except Exception as error:
            # httpx lets this error through, and imports its package only for a SOCKS proxy.
            if type(error).__module__ != "socksio.exceptions":
                raise
            reason = "the proxy does not answer as a SOCKS5 proxy does"
        raise httpx.ProxyError(f"{reason}. Check {_VARIABLES}", request=request)


def _has_proxy(url: httpx.URL) -> bool:
    is_set = not getproxies().keys().isdisjoint({"all", url.scheme})
    return is_set and not proxy_bypass(url.host)
