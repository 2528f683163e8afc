"""`explorer`, `open_window` and the rest come from the pytest plugin that Jumpscope ships."""

import pytest


@pytest.fixture
def application(jumpscope_app):
    return jumpscope_app
