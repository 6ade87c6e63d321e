"""The system's Chromium, watched for script errors and for requests to other hosts."""

from contextlib import contextmanager

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from tests import needs

PASSWORD = "seven quiet herons"
_QUIET = ["background-networking", "component-update", "sync", "quic", "domain-reliability"]

expect.set_options(timeout=60_000)


@contextmanager
def chromium():
    program = needs.program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        arguments = [f"--disable-{name}" for name in _QUIET]
        yield playwright.chromium.launch(executable_path=program, args=arguments)


class Visit:
    """One person's window on a site."""

    def __init__(self, browser, site, **options):
        self.page, self.faults = browser.new_context(base_url=site.url, **options).new_page(), []
        self.page.set_default_timeout(60_000)
        self.page.on("pageerror", self.faults.append)
        self.page.on(
            "console",
            lambda said: "Security Policy" in said.text and self.faults.append(said.text[:60]),
        )
        self.page.on(
            "request", lambda sent: sent.url.startswith(site.url) or self.faults.append(sent.url)
        )
        self.page.on("response", lambda got: got.status < 500 or self.faults.append(got.url))

    def go(self, address):
        self.page.goto(address)
        return self

    def follow(self, *names):
        for name in names:
            self.page.get_by_role("link", name=name).first.click()
            self.page.wait_for_load_state()
        return self

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).first.click()
        self.page.wait_for_load_state()
        return self

    def fill(self, **fields):
        for name, value in fields.items():
            field = self.page.locator(f"[name='{name}']")
            expect(field).to_be_visible()
            if value is True:
                field.check()
            elif field.get_attribute("type") == "file":
                field.set_input_files(value)
            elif field.evaluate("field => field.tagName") == "SELECT":
                field.select_option(value)
            else:
                field.fill(value)
        return self

    def sees(self, text):
        expect(self.page.locator("body")).to_contain_text(text)
        assert not self.faults
        return self

    def rows(self):
        return self.page.locator("table.data").first.locator("tbody tr").all_inner_texts()

    def sign_up(self, name):
        self.follow("Sign up")
        self.fill(
            username=name, email=f"{name}@mail.example", password1=PASSWORD, password2=PASSWORD
        )
        return self.press("Sign Up")

    def sign_in(self, name, password=PASSWORD):
        return self.go("/accounts/login/").fill(login=name, password=password).press("Sign In")

    def violations(self):
        # Preloading would copy style sheets inline, which the site's policy forbids.
        options = {"resultTypes": ["violations"], "preload": False}
        found = Axe().run(self.page, options=options).response["violations"]
        return [(each["id"], each["nodes"][0]["html"][:120]) for each in found]
