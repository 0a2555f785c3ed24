from webapp.engine.lineage import Item
from webapp.engine.node import Node
from webapp.engine.settings import Fields, Flag
from webapp.engine.step import Step
from webapp.values import as_text


class SetFields(Node):
    type = "set"
    title = "Set"
    group = "logic"
    rank = 3
    icon = "pencil-line"
    keywords = "map fields rename edit"
    hint = "Make a new item from fields that you choose."
    gives = "The new item."

    fields = Fields("Fields")
    keep = Flag("Keep the item's other fields")

    def summary(self) -> str:
        fields = self.typed("fields")
        return ", ".join(fields) if isinstance(fields, dict) else as_text(fields)

    def run(self, step: Step) -> None:
        rows = zip(*step.evaluated(SetFields.fields), strict=True)
        step.send([Item(item.value | new if self.keep else new, item.ancestors, item.hold) for item, new in rows])
