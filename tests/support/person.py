"""Someone using the pages, with clicks and typing alone."""

from pathlib import Path

from playwright.sync_api import expect

AXE = Path(__file__).parents[2] / "node_modules/axe-core/axe.min.js"


class Person:
    def __init__(self, page, app):
        self.page, self.app = page, app
        self.errors = []
        page.on("console", lambda message: message.type == "error" and self.errors.append(message.text))
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.goto(app.address)

    def visit(self, path):
        self.page.goto(self.app.url + path)

    def follow(self, *names):
        for name in names:
            self.page.get_by_role("link", name=name, exact=True).first.click()

    def press(self, *names, within=None):
        for name in names:
            place = within or (self.dialog if self.dialog.is_visible() else self.page)
            place.get_by_role("button", name=name, exact=True).first.click()
            self.settle()

    def field(self, label):
        place = self.dialog if self.dialog.is_visible() else self.page
        return place.get_by_label(label, exact=True).filter(visible=True).first

    def fill(self, fields):
        for label, text in fields.items():
            field = self.field(label)
            if field.evaluate("field => field.tagName") == "SELECT":
                field.select_option(label=text)
            else:
                field.fill(text)
                field.blur()
            self.settle()

    def settle(self):
        expect(self.page.locator(".htmx-request")).to_have_count(0)

    def sees(self, text, within="body"):
        expect(self.page.locator(within).first).to_contain_text(text)

    @property
    def dialog(self):
        return self.page.locator("dialog")

    def card(self, name):
        return self.page.locator(".card").filter(has=self.page.get_by_text(name, exact=True))

    def open(self, name):
        self.card(name).get_by_role("link").click()
        expect(self.field("Node name")).to_have_value(name)

    def add(self, kind, *, after=None, between=None, named=None, fields=None):
        self.press(f"Add after {after}" if after else "Add between {} and {}".format(*between))
        self.field("Search nodes").fill(kind)
        self.page.keyboard.press("Enter")
        expect(self.dialog).to_be_hidden()
        self.fill(({"Node name": named} if named else {}) | (fields or {}))

    def run(self, button="Run", result="Succeeded"):
        self.press(button)
        self.sees(result, "#run-result")

    def download(self, link):
        with self.page.expect_download() as download:
            self.page.get_by_role("link", name=link).click()
        path = self.app.data.with_name(download.value.suggested_filename)
        download.value.save_as(path)
        return path

    def violations(self):
        """What axe-core finds wrong with the page as it is now."""
        self.page.evaluate(AXE.read_text())
        found = self.page.evaluate("axe.run().then(results => results.violations)")
        return [f"{one['id']}: {node['html'][:160]} {node['failureSummary']}" for one in found for node in one["nodes"]]
