import os
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from benchmarks.site import chromium

expect.set_options(timeout=30_000)


# Playwright's event loop must end with the module, or other tests could not start their own.
@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    program = os.environ.get("KB_TEST_CHROMIUM")
    if not program:
        pytest.skip("set KB_TEST_CHROMIUM to a Chromium binary")
    with ExitStack() as stack:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("HOME", str(tmp_path_factory.mktemp("browser")))
            started = stack.enter_context(chromium(program))
        yield started
