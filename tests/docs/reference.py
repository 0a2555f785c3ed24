"""Writes docs/nodes.md from the nodes' declarations: python -m tests.docs.reference"""

from pathlib import Path

from webapp.engine.node import GROUPS, NODE_TYPES, OutsideNode
from webapp.engine.settings import Choice
from webapp.nodes import load_nodes
from webapp.values import as_text

PAGE = Path(__file__).parents[2] / "docs/nodes.md"
OPENING = """# Node reference

For looking things up; it is made from the nodes' own declarations. The first port is the default, and a node that can
fail also has `error`. Settings in bold are required.
"""


def reference():
    load_nodes()
    lines = [OPENING, "Nodes that reach outside also take:\n", *table(OutsideNode.settings.values())]
    for group, title in GROUPS.items():
        lines.append(f"## {title}\n")
        for kind in sorted((kind for kind in NODE_TYPES.values() if kind.group == group), key=order):
            ports = "" if kind.ports == ("success",) else f" Ports: {', '.join(map(code, kind.ports)) or 'none'}."
            lines += [f"### {kind.title} (`{kind.type}`)\n", f"{kind.hint}{ports}\n\nGives: {kind.gives}\n"]
            lines += table([one for one in kind.settings.values() if one not in OutsideNode.settings.values()])
    return "\n".join(lines)


def order(kind):
    return kind.rank, kind.title


def code(value):
    return f"`{as_text(value)}`"


def table(settings):
    rows = [f"| {' | '.join(cell.replace('|', '&#124;') for cell in row(setting))} |" for setting in settings]
    return ["| Setting | Kind | Default | Meaning |", "|---|---|---|---|", *rows, ""] if rows else []


def row(setting):
    kind = ", ".join(map(code, filter(None, setting.choices))) if isinstance(setting, Choice) else setting.kind
    uses = [f"{code(key)} {' or '.join(map(code, values))}" for key, values in setting.when.items()]
    meaning = f"{setting.label}. {setting.help}".strip() + (f" Only with {' and '.join(uses)}." if uses else "")
    name = f"**{code(setting.key)}**" if setting.required else code(setting.key)
    return name, kind, code(setting.default) if setting.default else "", meaning


if __name__ == "__main__":
    PAGE.write_text(reference(), "utf-8")
