"""Debian's Chromium, kept off the network, with a screen of a known size and scale."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from tests.web.rig import until

EXECUTABLE = shutil.which("chromium")
SIZE_PX = (1366, 768)
_OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@contextmanager
def chromium(scale=1, size_px=SIZE_PX):
    """A browser context. Playwright's own viewport and scale would misreport device pixels."""
    screen = "--screen-info={{{}x{} devicePixelRatio={}}}".format(*size_px, scale)
    arguments = [*_OFFLINE, screen, f"--force-device-scale-factor={scale}", "--start-maximized"]
    arguments.append("--disable-gpu")  # an emulated one costs far more than drawing without
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=EXECUTABLE, args=arguments)
        try:
            yield browser.new_context(no_viewport=True)
        finally:
            browser.close()


def set_window(page, state):
    """A headless window does not follow its page's request for full screen."""
    session = page.context.new_cdp_session(page)
    window = session.send("Browser.getWindowForTarget")["windowId"]
    for step in dict.fromkeys(["normal", state]):
        bounds = {"windowState": step}
        session.send("Browser.setWindowBounds", {"windowId": window, "bounds": bounds})


def open_child_screen(context, client):
    """The page, and its description of itself once it fills the screen."""
    page = context.new_page()
    set_window(page, "fullscreen")
    page.goto(f"{client.root}screen")
    page.mouse.click(1, 1)  # which allows sound

    def described():
        response = client.http.get("screen")
        found = response.is_success and response.json()["page"]
        return (
            found
            and found["height_px"] >= page.evaluate("screen.height * devicePixelRatio") - 2
            and found
        )

    return page, until(described, "a full screen")


def look_at_the_toy(screen):
    screen.locator("#attractor").hover(force=True)
