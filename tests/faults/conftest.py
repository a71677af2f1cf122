import pytest

from tests.support.runs import slow_archive
from tests.support.stack import stack_for


@pytest.fixture(scope="session", params=["embedded", "production"])
def shared_stack(request, tmp_path_factory):
    with stack_for(
        request, tmp_path_factory, MEMBOARD_PART_BYTES="5MiB", MEMBOARD_RETRIES="8"
    ) as stack:
        yield stack


@pytest.fixture
def stack(shared_stack):
    """With every process running, whatever the last test did to them."""
    shared_stack.start()
    return shared_stack


@pytest.fixture
def name(request):
    return request.node.name


@pytest.fixture
def data(name):
    return slow_archive(name)


@pytest.fixture
def production(stack):
    return stack


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_teardown(item, nextitem):
    """An idle portal goes on polling, which would slow the tests of other folders."""
    is_needed = nextitem and "shared_stack" in nextitem.fixturenames
    if not is_needed and (stack := item.funcargs.get("shared_stack")):
        stack.stop()


def pytest_collection_modifyitems(items):
    """A test that asks for `production` has nothing to show on the embedded stack."""

    def applies(item):
        if "production" not in item.fixturenames:
            return True
        return item.callspec.params["shared_stack"] == "production"

    items[:] = filter(applies, items)
