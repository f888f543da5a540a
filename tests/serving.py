"""Fixtures for `sallyanne.web`: servers on loopback, and a browser. PYTEST_DONT_REWRITE"""

import os
import shutil
import socket
import threading
from contextlib import ExitStack, contextmanager

import pytest
import uvicorn
from playwright.sync_api import sync_playwright

from sallyanne import Store
from sallyanne.errors import ReaderUnavailableError
from sallyanne.web.server import application


@contextmanager
def running(app):
    """The URL of an application. It runs in this process, so that a fake reader reaches it."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        config = uvicorn.Config(app, log_config=None, ws="none", timeout_graceful_shutdown=2)
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([listener],))
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread.start()
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture
def modelless(fake, monkeypatch):
    """The fake reader finds the witnesses, and the story's events answer every question."""

    def unavailable():
        raise ReaderUnavailableError("There is no encoder.")

    monkeypatch.setattr("sallyanne.reader.bearings.network", unavailable)
    return fake


@pytest.fixture
def serve(modelless):
    """Call it with the options of `application` for a server's URL."""
    with ExitStack() as stack:

        def serve(**options):
            store = stack.enter_context(Store(":memory:"))
            return stack.enter_context(running(application(store, **options)))

        yield serve


@pytest.fixture(scope="module")
def browser():
    path = next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    if path is None and not os.environ.get("CI"):
        pytest.skip("install chromium to test the pages")
    flags = [
        "--disable-gpu",
        "--disable-quic",
        "--disable-background-networking",
        "--disable-component-update",
    ]
    is_root = hasattr(os, "getuid") and os.getuid() == 0
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=path, args=flags, chromium_sandbox=not is_root
        )


@pytest.fixture
def visit(browser, tmp_path):
    """Open HTML or a URL, and fail the test if the page logs an error or asks anyone else."""
    troubles, pages = [], []

    def visit(url, **options):
        if not url.startswith("http://127.0.0.1:"):
            (tmp_path / "page.html").write_text(url, encoding="utf-8")
            url = (tmp_path / "page.html").as_uri()
        pages.append(page := browser.new_page(**options))
        page.on("pageerror", lambda error: troubles.append(error))
        page.on("console", lambda said: "status of 4" in said.text or troubles.append(said.text))
        page.on("request", lambda request: url in request.url or troubles.append(request))
        page.goto(url)
        return page

    yield visit
    for page in pages:
        page.context.close()
    assert troubles == []
