import pytest

FIGURES = []


@pytest.fixture
def record():
    """Adds a line to the table that is printed at the end."""
    return lambda what, figure: FIGURES.append((what, figure))


def pytest_terminal_summary(terminalreporter):
    width = max((len(what) for what, _ in FIGURES), default=0)
    for what, figure in FIGURES:
        terminalreporter.write_line(f"{what:{width}}  {figure}")
