import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.runs import large_archive
from tests.support.services import program
from tests.support.stack import stack_for

DISABLED_FEATURES = [
    # The address bar's hidden pages take more CPU than most tests do.
    "WebUIOmniboxAimPopup",
    "WebUIOmniboxPopup",
    # This list replaces Playwright's own, from which these come.
    "AimEnabled",
    "AvoidCorsURLLoaderRestartOnRedirect",
    "AvoidUnnecessaryBeforeUnloadCheckSync",
    "DestroyProfileOnBrowserClose",
    "HttpsFirstBalancedModeAutoEnable",
    "HttpsUpgrades",
    "LensOverlay",
    "MediaRouter",
    "NetworkTimeServiceQuerying",
    "OptimizationHints",
    "PaintHolding",
    "PreconnectToSearch",
    "ThirdPartyStoragePartitioning",
]
QUIET = [
    f"--disable-features={','.join(DISABLED_FEATURES)}",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    """Not for the whole test run: Django refuses to query while Playwright's event loop runs."""
    path = program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=path, args=QUIET, ignore_default_args=["--disable-back-forward-cache"]
        )


@pytest.fixture
def new_page(browser):
    """Any script error, or anything that the content security policy blocks, fails the test."""
    contexts = []
    errors = []

    def note_if_blocked(message):
        if "Content Security Policy" in message.text:
            errors.append(message.text)

    def make(**options):
        context = browser.new_context(**options)
        contexts.append(context)
        page = context.new_page()
        page.on("pageerror", errors.append)
        page.on("console", note_if_blocked)
        return page

    yield make
    for context in contexts:
        context.close()
    assert errors == []


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture(scope="module", params=["embedded", "production"])
def stack(request, tmp_path_factory):
    with stack_for(request, tmp_path_factory, MEMBOARD_PART_BYTES="5MiB") as running:
        yield running


@pytest.fixture
def file(tmp_path, request):
    """Six parts."""
    path = tmp_path / "run.zip"
    path.write_bytes(large_archive(request.node.name, 27))
    return path
