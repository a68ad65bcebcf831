import pytest
from timing import race


def pytest_addoption(parser):
    parser.addoption("--threads", type=int, default=1, help="threads for every contestant")


@pytest.fixture
def threads(request):
    return request.config.getoption("--threads")


@pytest.fixture
def timed(request):
    """False under --benchmark-disable, which runs each benchmark once and checks no time."""
    return not request.config.getoption("--benchmark-disable")


@pytest.fixture
def figure(request):
    """Prints a measured figure after the run."""
    return lambda text: request.node.user_properties.append(("figure", text))


@pytest.fixture
def speedup(timed, figure):
    """speedup(ours, theirs, at_least): fails if `theirs` takes less than `at_least` times as long."""

    def check(ours, theirs, at_least):
        if not timed:
            ours(), theirs()
            return
        our_time, their_time = race(ours, theirs)
        figure(f"{their_time / our_time:.2f}x ({our_time * 1e6:.0f} us against {their_time * 1e6:.0f} us)")
        assert their_time / our_time >= at_least

    return check


def pytest_terminal_summary(terminalreporter):
    for outcome in ("passed", "failed"):
        for report in terminalreporter.stats.get(outcome, []):
            for _, text in report.user_properties:
                terminalreporter.write_line(f"{report.head_line}: {text}")
