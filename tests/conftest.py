import pytest
from support import binding
from support.paths import built_with_cuda

SLOWEST = ("test_sanitizers.py", "test_toolchains.py")


def open_queue(backend):
    try:
        queue = binding.Queue(backend)
    except binding.OpgenError as error:
        if backend == binding.CPU or binding.machine_has_gpu():
            raise
        pytest.skip(f"no GPU: {error}")
    return queue


@pytest.fixture(scope="session")
def cpu():
    return open_queue(binding.CPU)


@pytest.fixture(scope="session")
def gpu():
    if not built_with_cuda():
        pytest.skip("no GPU: built without CUDA")
    return open_queue(binding.CUDA)


@pytest.fixture(params=["cpu", pytest.param("gpu", marks=pytest.mark.gpu)])
def queue(request):
    """Each back end in turn."""
    return request.getfixturevalue(request.param)


def pytest_collection_modifyitems(config, items):
    """With several processes the longest tests go first, so that none is left to run alone."""
    if hasattr(config, "workerinput"):
        items.sort(key=lambda item: item.path.name not in SLOWEST)


def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter is None or config.option.help:
        return
    passed, failed, errors, skipped = (
        len(reporter.stats.get(outcome, [])) for outcome in ("passed", "failed", "error", "skipped")
    )
    reporter.write_line(f"{passed} passed, {failed + errors} failed, {skipped} skipped")
