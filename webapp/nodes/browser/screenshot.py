from collections.abc import Iterable
from functools import partial
from pathlib import Path

from webapp.engine.node import Touch
from webapp.engine.settings import Flag
from webapp.engine.step import Step
from webapp.errors import Refusal
from webapp.nodes.browser.base import TARGET_HELP, BrowserNode, Target
from webapp.nodes.outside.file_path import FilePath
from webapp.values import as_text, quoted

_JPEG = (".jpg", ".jpeg")


class PicturePath(FilePath):
    def convert(self, value: object) -> Path:
        path = super().convert(value)
        if path.suffix.lower() not in (".png", *_JPEG):
            raise Refusal(f"{quoted(path.name)} must end in .png or .jpg.")
        return path


class Screenshot(BrowserNode):
    type = "screenshot"
    title = "Screenshot"
    rank = 5
    icon = "camera"
    hint = "Save a picture of the open page, or of one thing on it."

    path = PicturePath("File", "A file of that name is replaced.", required=True, placeholder="~/{{ today() }}.png")
    target = Target("Only", f"Blank means the whole page. Otherwise one thing on it. {TARGET_HELP}")
    only_window = Flag("Only what fits the window", "Leave out what you would have to scroll to.", more=True)

    def summary(self) -> str:
        return as_text(self.typed("path"))

    def touches(self) -> Iterable[Touch]:
        return [Touch("file", f"replaces {as_text(self.typed('path'))}")]

    def each(self, step: Step) -> None:
        from webapp.nodes.browser.driving import jobs
        from webapp.nodes.outside.files import disk

        path, would = self.path, {"screenshot": str(self.path)}
        as_jpeg, whole = path.suffix.lower() in _JPEG, not self.only_window
        job = partial(jobs.photograph, target=self.target, whole=whole, as_jpeg=as_jpeg, seconds=self.timeout)
        picture = self.on_page(job, would=would)

        def save() -> None:
            with disk.using(path, "written"):
                disk.replace(path, picture)

        step.outside.act(save, would=would)
        step.pass_on()
