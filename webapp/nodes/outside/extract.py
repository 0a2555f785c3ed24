from collections.abc import Iterable

from webapp.engine.node import Node, Problem
from webapp.engine.settings import Flag, Text
from webapp.engine.step import Step
from webapp.errors import Refusal
from webapp.nodes.outside.decimal_mark import MARKS, decimal_setting
from webapp.nodes.outside.fetching import address_of
from webapp.nodes.outside.selectors import Selector, SelectorFields, TableSelector
from webapp.nodes.outside.url import Url, without_login
from webapp.values import as_text

PAGE_FIELDS = ("html", "text", "body")  # as Open Page, HTTP or Read File, and a whole answer give it


class Html(Text):
    def convert(self, value: object) -> str:
        if not isinstance(value, str):
            raise Refusal("it gave no text. Name the field that holds the page, as in {{ input.text }}.")
        return value


class Extract(Node):
    type = "extract"
    title = "Extract"
    group = "outside"
    rank = 4
    icon = "scan-text"
    keywords = "html scrape css selector parse"
    hint = "Pick texts, prices, links or a table out of a web page."
    gives = "One item with the fields, or one for each match or row. Without fields, `{text}`."

    html = Html("Page", "Blank means the page that the item holds, as after HTTP.", placeholder="{{ input.text }}")
    matches = Selector(
        "One item for each",
        "A CSS selector. After a Dry run, a click here suggests the page's lists.",
        key="each",
        suggest="lists",
    )
    fields = SelectorFields(
        "Fields",
        "A CSS selector for each, such as h1. Add “as number”, “as price” or “as link”, or @name for an attribute. "
        "A Dry run brings suggestions.",
        placeholder=".price as price",
        suggest="parts",
    )
    table = TableSelector("Or a table", "A CSS selector. Each row becomes an item, named by the headings.")
    optional = Flag("Optional", "What is not found gives null, or no items, instead of a failure.")
    decimal = decimal_setting(more=True)
    base = Url("The page's address", "Completes its links. Blank means where the page was fetched from.", more=True)

    def summary(self) -> str:
        if self.has("table"):
            return "A table's rows"
        fields = self.typed("fields")
        what = ", ".join(fields) if isinstance(fields, dict) else ""
        return (what or "Text") + (f" of each {as_text(self.typed('each'))}" if self.has("each") else "")

    def faults(self) -> Iterable[Problem]:
        if self.has("table") and (self.has("each") or self.has("fields")):
            yield self.error("A table brings its own rows and fields. Clear either it or the others.", Extract.table)

    def each(self, step: Step) -> None:
        from webapp.nodes.outside.markup.page import Page

        own = as_text(step.input.get("url")) if "html" in step.input else ""
        address = self.base or own or address_of(step.item) or as_text(step.input.get("url"))
        page = Page(self._html(step), without_login(address), MARKS[self.decimal], optional=self.optional)
        if step.run.dry and step.index == 0:
            from webapp.nodes.outside.markup import outline

            step.record.suggest("lists", outline.lists_in(page.root))
            within = page.root.css_first(self.matches) if self.has("each") else None
            step.record.suggest("parts", outline.parts_of(within or page.root))
        if self.has("table"):
            step.give_each(page.table(self.table))
        elif self.has("each"):
            step.give_each(page.each(self.matches, self.fields))
        else:
            step.give(page.record(page.root, self.fields))
        if page.has_relative_links:
            step.record.note("Some links stay relative. Give the page's address, under More.")

    def _html(self, step: Step) -> str:
        if self.has("html"):
            return self.html
        for name in PAGE_FIELDS:
            if isinstance(html := step.input.get(name), str):
                return html
        raise Refusal("The item holds no page. Put HTTP or Open Page before this node, or fill in Page.")
