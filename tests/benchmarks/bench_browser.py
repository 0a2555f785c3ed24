"""The browser: the lesson, and timers read by OCR"""

import time
from itertools import count

from tests.benchmarks.figures import Figure, median_ms, ms
from tests.nodes.browser.practice import serve_dashboard
from tests.nodes.browser.timers import PAGE, timers
from tests.support.building import Workflow, line, node
from tests.support.site import Site
from webapp.engine import workflows
from webapp.formats import recipes

SAMPLES = 200
SEED = 2027  # not one that the reader was tuned on


def measure(folder):
    from webapp.nodes.browser.driving import pool

    site = Site()
    try:
        yield from _lesson(site)
        yield from _ocr(site)
    finally:
        pool.close_all()
        site.close()


def _lesson(site):
    minutes = count()
    for target, what, goal in (("Next Cycle", "", 500), ("#painted", ", read by OCR", None)):
        document = recipes.build("cooldown-lesson", {}, site.url)
        document.node("Open the dashboard").settings["url"] = serve_dashboard(site) + "?timer=04:{{ input.minutes }}"
        document.node("Read the timer").settings["target"] = target
        lesson = Workflow(workflows.create(document).id)

        def collect(lesson=lesson):
            assert lesson.run({"minutes": f"{next(minutes):02}"}).message == "Collected this cycle", lesson.last

        if goal:
            began = time.perf_counter()
            collect()
            yield Figure("The lesson, with the browser to start", ms((time.perf_counter() - began) * 1000))
        taken = median_ms(collect)
        target = f"{goal} ms or less" if goal else ""
        yield Figure(f"The lesson, warm, with its click{what}", ms(taken), target, not goal or taken <= goal)


def _ocr(site):
    site.routes["/"] = PAGE
    read = node("Read", "read-text", target="#painted", as_="time", timeout=0)
    flow = line(node("Open", "open-page", url="{{ input.url }}"), read)
    runs = [(timer, flow.run({"url": f"{site.url}/?{timer.query}"})) for timer in timers(SAMPLES, SEED)]
    verdicts = [run.output[0]["value"] == timer.seconds for timer, run in runs if run.status == "success"]
    right, wrong = verdicts.count(True), verdicts.count(False)
    what = "Painted timers read rightly (14 to 64 px, several fonts, light and dark)"
    yield Figure(what, f"{right} of {SAMPLES}", "98% or more", right >= 0.98 * SAMPLES)
    yield Figure("Painted timers misread without a failure", str(wrong), "0", not wrong)
