"""Try the site and an upload from outside, with the requests that a browser would make."""

import base64
import hashlib
import os
from typing import Any
from urllib.parse import urljoin, urlsplit

import httpx
from django.conf import settings

from leaderboard.models import Description, Release
from memboard.doctor.diagnosis import Broken
from submissions.client.proxies import ProxyAwareClient
from submissions.details import Details
from submissions.models import Submission
from submissions.uploads import protocol
from submissions.uploads.stores import part_store
from validation.limits import SettingError

SITE_SETTINGS = "MEMBOARD_PUBLIC_URL or --url, and that memboard web is running"
STORE_SETTINGS = "MEMBOARD_S3_PUBLIC_URL, which is the store's address as visitors reach it"
FIX_CORS = "Give the bucket the CORS rule in docs/deployment.md."
IN_THE_STORE = {
    400: "AWS_S3_REGION_NAME",
    403: "that the keys have s3:PutObject, that the clock is right, and that a proxy in front of "
    "the store passes on the Host header",
}
IN_THE_PORTAL = {403: "that every process has the same MEMBOARD_SECRET_KEY"}


def try_site(site: str) -> str:
    page = _request("GET", f"{site}/submit/", SITE_SETTINGS)
    if page.is_redirect:
        raise Broken(
            f"{site} redirects to {page.headers['Location']}. "
            "Give that address, or have the proxy set X-Forwarded-Proto."
        )
    if page.status_code == 400:
        raise Broken(f"{site} refuses its own name. Add it to MEMBOARD_ALLOWED_HOSTS.")
    if not page.is_success:
        raise Broken(f"{site} answered {page.status_code}. Check {SITE_SETTINGS}.")
    policy = page.headers.get("Content-Security-Policy", "").replace(";", " ").split()
    for origin in settings.S3.get("origins", ()):
        if origin not in policy:
            raise Broken(
                f"The page's Content-Security-Policy forbids uploads to {origin}. "
                "Give every process the same settings, and let no proxy replace that header."
            )
    return f"{site} serves the form."


def try_upload(site: str) -> str:
    """Upload one part of the full size, which a proxy may refuse, and then delete it."""
    data = os.urandom(settings.PART_BYTES)
    submission = _begin(len(data))
    try:
        signed = protocol.part_urls(submission, {1: hashlib.sha256(data).hexdigest()})
        url = urljoin(site, signed[1])
        if settings.S3:
            _send_to_store(url, data, _origin(site))
        else:
            _require_taken(_request("PUT", url, SITE_SETTINGS, content=data), IN_THE_PORTAL)
        if protocol.stored_parts(submission) != [1]:
            raise Broken(f"{_origin(url)} took the part, but not into the storage that we read.")
        part_store().join(submission)
        _read_back(submission, data)
    finally:
        _remove(submission)
    return f"A part was signed, sent to {_origin(url)}, joined, read and deleted."


def _begin(size: int) -> Submission:
    release = Release.objects.first()
    if release is None:
        raise Broken("There is no release to upload to. Run memboard setup.")
    details = Details(Description(memory="memboard doctor"), "", None)
    return protocol.create_submission(release, "", size, details, "doctor.bin", "")[0]


def _remove(submission: Submission) -> None:
    try:
        part_store().delete(submission)
    finally:
        submission.delete()
        submission.submitted_run.delete()


def _send_to_store(url: str, data: bytes, origin: str) -> None:
    asking = {
        "Origin": origin,
        "Access-Control-Request-Method": "PUT",
        "Access-Control-Request-Headers": "content-md5",
    }
    preflight = _request("OPTIONS", url, STORE_SETTINGS, headers=asking)
    needed = {"Origin": origin, "Methods": "PUT", "Headers": "content-md5"}
    if not preflight.is_success or not all(_allows(preflight, *need) for need in needed.items()):
        raise Broken(f"The store does not let a page of {origin} PUT a part. {FIX_CORS}")
    md5 = base64.b64encode(hashlib.md5(data, usedforsecurity=False).digest()).decode()
    headers = {"Origin": origin, "Content-MD5": md5}
    answer = _request("PUT", url, STORE_SETTINGS, content=data, headers=headers)
    _require_taken(answer, IN_THE_STORE)
    if not _allows(answer, "Origin", origin):
        raise Broken(f"The store hides its answer to a PUT from {origin}. {FIX_CORS}")


def _allows(answer: httpx.Response, what: str, wanted: str) -> bool:
    allowed = answer.headers.get(f"Access-Control-Allow-{what}", "").lower().replace(",", " ")
    return bool({"*", wanted.lower()} & set(allowed.split()))


def _require_taken(answer: httpx.Response, causes: dict[int, str]) -> None:
    if answer.is_success:
        return
    causes = {413: "that the proxy takes a body of MEMBOARD_PART_BYTES", **causes}
    cause = causes.get(answer.status_code, "that every process has the same settings")
    raise Broken(f"The part's PUT got {answer.status_code}. Check {cause}. {answer.text[:300]}")


def _read_back(submission: Submission, data: bytes) -> None:
    with part_store().open(submission) as archive:
        if archive.read() != data:
            raise Broken("The storage gave back other bytes than it was sent.")
    if settings.S3:
        download = _request("GET", part_store().download_url(submission), STORE_SETTINGS)
        if download.content != data:
            raise Broken(f"A download got {download.status_code}. Check {STORE_SETTINGS}.")


def _request(method: str, url: str, settings_to_check: str, **options: Any) -> httpx.Response:
    try:
        with ProxyAwareClient(timeout=30) as http:
            return http.request(method, url, **options)
    except SettingError as error:
        raise Broken(str(error)) from None
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise Broken(
            f"No answer from {_origin(url)}: {error}. Check {settings_to_check}."
        ) from None


def _origin(url: str) -> str:
    return "://".join(urlsplit(url)[:2])
