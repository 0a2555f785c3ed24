import json
import operator
import random
import re

import pytest

from tests.support.servflow import Imported, answering, file_answering, refusal_of
from webapp.errors import Refusal

DATA = {
    "n": 3,
    "zero": 0,
    "word": 'say "hi"',
    "blank": "",
    "list": [1, 2],
    "none": [],
    "map": {"a": {"b": 1}},
    "void": {},
}
GIVE = {"d": ("static", {"return": DATA})}
REQUEST = {
    "query": {"q": "query", "both": "query", "many": ["1", "2"], "n": "3"},
    "params": {"id": "7"},
    "headers": {"x-api-key": "k", "content-type": "application/json"},
    "body": {"both": "form", "list": [{"a": 5}]},
}


@pytest.mark.parametrize(
    ("template", "printed"),
    [
        ("{{ .d.map.a.b }}|{{ $.variable_actions_d.n }}|{{ (.d.map).a.b }}|{{ .d.no.such }}", "1|3|1|"),
        ('{{ param "q" }} {{ param "both" }} {{ param "many" }} [{{ param "absent" }}]', "query form 1 []"),
        ('{{ urlparam "id" }} {{ header "X-Api-Key" }} [{{ header "No" }}{{ urlparam "no" }}]', "7 k []"),
        ('{{ body "list.0.a" }} {{ body "" }}', '5 {"both":"form","list":[{"a":5}]}'),
        ("{{ jsonout .d.map }} {{ jsonout .d.word }} {{ jsonout .d.no }}", '{"a":{"b":1}} say \\"hi\\" null'),
        ('{{ notempty .d.void "x" }} {{ notempty .d.zero "x" true }} {{ empty .d.no "" }}', "false true true"),
        ('{{ len .d.list }} {{ len .d.map }} {{ len "four" }} {{ len .d.no }}', "2 1 4 0"),
        ('{{ or (param "absent") "other" }} {{ or .d.none .d.n }} {{ and .d.n .d.zero }}', "other 3 0"),
        (
            '{{ eq (param "n") 3 }} {{ eq .d.n (param "n") }} {{ eq .d.n 1 2 3 }} {{ lt (param "n") 10 }}',
            "true true true true",
        ),
        ('{{ eq .d.no (param "absent") }} {{ eq (param "absent") 0 }} {{ eq .d.no nil }}', "false false true"),
        ('{{ "q" | param | len | lt 4 }} {{ param \\"q\\" }}', "true query"),
        (
            '{{ "}}\\t\\u00e9\\x41" }}{{ `{{\\n` }} {{ -1.5e1 }} {{ 9007199254740993 }}',
            "}}\téA{{\\n -15 9007199254740993",
        ),
        ("a \n{{- 1 -}}\n b {{/* no }} */}}c {{- /* no */ -}} d", "a1b cd"),
        ("{ {{- 1 }}}{ {{- /**/ -}} { x }}", "{1}{{ x }}"),
    ],
)
def test_what_a_template_prints(template, printed):
    assert answering(template, **GIVE).call(**REQUEST)["body"] == printed


@pytest.mark.parametrize(
    ("expression", "holds"),
    [
        ("{{ and\n  (gt .d.n 2)\n  (not .d.none)\n}}\n", True),
        ('{{ eq "{{ 1 }}" "1" }}', False),
        (' {{ param "flag" }} ', True),
        ('{{ param "q" }}', False),
        ("true", True),
        ("{{ true }} and more", False),
    ],
)
def test_a_condition_holds_where_it_prints_true(expression, holds):
    file = file_answering("yes", **GIVE)
    file["actions"]["d"]["next"] = "conditional.c"
    file["conditionals"] = {"c": {"expression": expression, "onTrue": "response.answer", "onFalse": "response.no"}}
    file["responses"]["no"] = {"body": "no"}
    assert Imported(json.dumps(file)).call(query={"flag": "true", "q": "false"})["body"] == ("yes" if holds else "no")


@pytest.mark.parametrize(
    ("template", "named"),
    [
        ("{{ if .a }}x{{ end }}", "“if”"),
        ('{{ printf "%d" 1 }}', "“printf”"),
        ("{{ jsonot .a }}", "Did you mean “jsonout”"),
        ("{{ $x := 1 }}", "$x"),
        ("{{ . }}", "at “. }}”"),
        ("{{ .a", "no closing"),
        ("{{ }}", "cannot be read"),
        ("{{ (len .a }}", "cannot be read"),
        ("{{ lt 1 }}", "lt takes 2 arguments, and has 1"),
        ("{{ .a 1 }}", "not a function"),
        ("{{ param .a }}", "in quotes"),
        ('{{ "\\ud800" }}', "escape"),
        ("{{ 1e999 }}", "1e999"),
        pytest.param("{{ " + "(" * 5_000 + "1" + ")" * 5_000 + " }}", "limit", id="brackets"),
        pytest.param("{{ 1" + " | not" * 5_000 + " }}", "limit", id="pipes"),
    ],
)
def test_a_template_that_cannot_be_imported_is_named(template, named):
    message = refusal_of(f"responses:\n  r:\n    body: {json.dumps(template)}")
    assert message.startswith("Line 3: ") and named in message, message


def printed(value):
    return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))


class Maker:
    """Makes random templates together with the value that Go's rules give them."""

    def __init__(self, seed):
        self.random = random.Random(seed)

    def call(self, name, arguments, value):
        *first, last = (source for source, _ in arguments)
        if self.random.random() < 0.3:
            return f"({last} | {' '.join([name, *first])})", value
        return f"({' '.join([name, *first, last])})", value

    def text(self, depth):
        if depth and self.random.random() < 0.3:
            argument = self.any(depth - 1)
            return self.call(
                "jsonout",
                [argument],
                printed(argument[1]) if not isinstance(argument[1], str) else json.dumps(argument[1])[1:-1],
            )
        text = "".join(
            self.random.choices(
                ["a", "B", '"', "\\", "{{", "}}", "'", "/", " ", "\n", "`", "$"], k=self.random.randrange(4)
            )
        )
        return self.random.choice([(json.dumps(text), text), (".d.word", DATA["word"]), ('(param "q")', "query")])

    def number(self, depth):
        if depth and self.random.random() < 0.4:
            argument = self.text(depth - 1)
            return self.call("len", [argument], len(argument[1]))
        number = self.random.randrange(-2, 5)
        return self.random.choice([(str(number), number), (".d.n", 3), (".d.zero", 0)])

    def any(self, depth):
        kind = self.random.randrange(7) if depth else self.random.randrange(3)
        if kind < 2:
            return (self.text, self.number)[kind](depth)
        if kind == 2:
            name = self.random.choice(list(DATA))
            return f".d.{name}", DATA[name]
        if kind == 3:
            make, name = (
                self.random.choice([self.text, self.number]),
                self.random.choice(["eq", "ne", "lt", "le", "gt", "ge"]),
            )
            pair = [make(depth - 1), make(depth - 1)]
            return self.call(name, pair, getattr(operator, name)(pair[0][1], pair[1][1]))
        arguments = [self.any(depth - 1) for _ in range(1 if kind == 4 else self.random.randrange(1, 4))]
        values = [value for _, value in arguments]
        if kind == 4:
            return self.call("not", arguments, not values[0])
        name = "and" if kind == 5 else "or"
        return self.call(
            name, arguments, next((value for value in values if bool(value) == (name == "or")), values[-1])
        )

    def template(self):
        source, value = self.any(4)
        return f"<{{{{ {source} }}}}>", f"<{printed(value)}>"


@pytest.mark.parametrize("seed", range(10))
def test_random_templates_give_what_go_gives(seed):
    maker = Maker(seed)
    cases = dict(maker.template() for _ in range(100))
    answers = answering(list(cases), **GIVE).call(**REQUEST)["body"]
    assert dict(zip(cases, answers, strict=True)) == cases


@pytest.mark.parametrize("seed", range(5))
def test_a_damaged_template_is_refused_with_its_line_or_runs(seed):
    maker = Maker(seed)
    pieces = [*'{}()|"`\\.$-+ \n0é\0', "{{", "}}", "{{-", "-}}", "/*", "*/", "nil", "now", "body", " ", "²", "\u2028"]
    for _ in range(150):
        characters = list(maker.template()[0][:120])
        for _ in range(maker.random.randrange(1, 4)):
            place = maker.random.randrange(len(characters) + 1)
            characters[place : place + maker.random.randrange(3)] = maker.random.choices(
                pieces, k=maker.random.randrange(2)
            )
        try:
            imported = answering("".join(characters), **GIVE)
        except Refusal as refusal:
            assert re.match(r"Line 1: (?!.*SyntaxError)", str(refusal)), ("".join(characters), refusal)
        else:
            imported.call(**REQUEST)
