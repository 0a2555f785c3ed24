"""Timers painted on a canvas, for the tests and the benchmark of OCR."""

import random
from typing import NamedTuple
from urllib.parse import urlencode

FONTS = (
    *("sans-serif", "serif", "monospace", "system-ui", "Inter"),
    *("DejaVu Sans", "DejaVu Serif", "DejaVu Sans Mono", "Liberation Sans", "Liberation Serif", "Liberation Mono"),
)
COLOURS = (
    *(("#111", "#fff"), ("#1d4ed8", "#eff6ff"), ("#555", "#f3f4f6"), ("#b91c1c", "#fef9c3")),
    *(("#fff", "#111"), ("#4ade80", "#052e16"), ("#fbbf24", "#1e293b"), ("#fff", "#2563eb")),
)
PAGE = """<!doctype html><canvas id="painted"></canvas><script>
function paint({text, font, ink, paper}) {
  const pen = painted.getContext("2d");
  pen.font = font;
  const {width, fontBoundingBoxAscent: height} = pen.measureText(text);
  Object.assign(painted, {width: width + 30, height: height + 24});
  Object.assign(pen, {font, fillStyle: paper}).fillRect(0, 0, painted.width, painted.height);
  Object.assign(pen, {fillStyle: ink}).fillText(text, 15.3, height + 8);
}
if (location.search) paint(Object.fromEntries(new URLSearchParams(location.search)));
</script>"""


class Timer(NamedTuple):
    text: str
    font: str = "32px sans-serif"
    ink: str = "#111"
    paper: str = "#fff"

    @property
    def query(self):
        return urlencode(self._asdict())

    @property
    def seconds(self):
        return sum(int(part) * unit for part, unit in zip(self.text.split(":"), (3600, 60, 1), strict=False))


def timers(count, seed, fonts=FONTS, sizes=(14, 16, 18, 20, 24, 28, 32, 40, 48, 64)):
    dice = random.Random(seed)
    for _ in range(count):
        parts = [dice.randrange(24), dice.randrange(60), dice.randrange(60)][: dice.choice((2, 2, 3))]
        family = dice.choice(fonts)
        font = f"{dice.choice(('normal', 'bold'))} {dice.choice(sizes)}px {repr(family) if ' ' in family else family}"
        yield Timer(":".join(f"{part:02}" for part in parts), font, *dice.choice(COLOURS))
