"""The outside, against servers on loopback"""

import sys
import time

from tests.benchmarks.figures import Figure, median_ms, ms
from tests.support.building import line, node
from tests.support.site import Site
from tests.support.wire import Wire, says

FEED = '<rss version="2.0"><channel>{}</channel></rss>'.format(
    "".join(
        f"<item><guid>{n}</guid><title>Entry {n}</title><description>{'Some words. ' * 40}</description></item>"
        for n in range(20)
    )
)


def measure(folder):
    site = Site()
    yield from _feeds(site)
    yield from _http(site)
    site.close()
    yield from _extract()
    command = line(node("Run", "command", arguments=[sys.executable, "-S", "-c", ""]))
    yield Figure("Command, starting a bare Python", ms(median_ms(command.output)))


def _after(seconds, answer):
    return lambda call: time.sleep(seconds) or answer


def _feeds(site):
    site.routes["/feed"] = _after(1, FEED)
    feeds = line(node("Read", "feed", url=[f"{site.url}/feed?n={n}" for n in range(50)]))
    began = time.perf_counter()
    assert len(feeds.output()) == 1000
    seconds = time.perf_counter() - began
    yield Figure("50 feeds that each take a second", f"{seconds:.1f} s", "under 10 s", seconds < 10)


def _http(site):
    site.routes |= {"/slow": _after(0.05, {}), "/large": [{"id": n, "name": f"Row {n}"} for n in range(100_000)]}
    slow = line(node("Get", "http", url=f"{site.url}/slow"))
    yield Figure("200 GETs that each take 50 ms", ms(median_ms(lambda: slow.output([{}] * 200), 3)))
    large = line(node("Get", "http", url=f"{site.url}/large"))
    yield Figure("One answer of 100,000 items", ms(median_ms(large.output, 3)))
    with Wire(says(b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\n{}")) as wire:
        posts = line(node("Post", "http", method="POST", url=wire.url))
        yield Figure("500 POSTs, one after another", ms(median_ms(lambda: posts.output([{}] * 500), 3)))


def _extract():
    fields = {"name": "a", "link": "a as link", "price": "b as price"}
    products = line(node("Pick", "extract", each="li", fields=fields, base="https://shop.example"))

    def span(count):
        html = "".join(f'<li><a href="/{n}">Product {n}</a> <b>${n}.99</b>' for n in range(count))
        return median_ms(lambda: products.output({"html": html}), 3)

    small, large = span(1000), span(10_000)
    yield Figure("Extract, three fields of 1,000 matches", ms(small))
    yield Figure("The same of 10,000", ms(large), "at most 15 times as long", large <= 15 * small)
