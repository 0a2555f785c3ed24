"""Reads a Go template as literal texts and the JavaScript between them."""

import re
from functools import cache

from lark import Lark, Token, Tree, UnexpectedInput

from webapp.errors import Refusal, did_you_mean
from webapp.formats.servflow.functions import FUNCTIONS, Context, call
from webapp.formats.servflow.javascript import Js, literal
from webapp.values import as_number, quoted

_GRAMMAR = r"""
start: (TEXT | COMMENT | action)*
action: OPEN pipeline CLOSE
pipeline: command ("|" command)*
command: (FIELD | NAME | STRING | RAW | ESCAPED | NUMBER | group)+
group: "(" pipeline END_GROUP

TEXT.2: /(?:[^{]|\{(?!\{))++/
COMMENT.3: /\{\{(-\s)?\/\*(?:(?!\*\/).)*+\*\/(\s-)?\}\}/s
OPEN: /\{\{(-\s)?/
CLOSE: /((?<=\s)-)?\}\}/
FIELD: /\$?(\.[^\W\d]\w*)++/ END
END_GROUP: /\)(\.[^\W\d]\w*)*+/
NAME: /[^\W\d]\w*+/ END
STRING: /"(?:[^"\\\n]|\\.)*+"/ END
RAW: /`[^`]*`/ END
ESCAPED: /[\\]"[^"\\\n]*[\\]"/ END
NUMBER: /[+-]?(0|[1-9][0-9]*+)(\.[0-9]++)?([eE][+-]?[0-9]++)?/ END
END: /(?![^\s|()}])/
%ignore /[ \t\r\n]+/
"""
_WORDS = {"true": True, "false": False, "nil": None}
_ESCAPE = re.compile(r'\\(?:([abfnrtv\\"])|x([0-7][0-9a-fA-F])|u([0-9a-fA-F]{4})|U([0-9a-fA-F]{8})|)')
_CONTROLS = dict(zip('abfnrtv\\"', '\a\b\f\n\r\t\v\\"', strict=True))
_SPACE = " \t\r\n"
_MAX_DEPTH = 40


class TemplateFault(Refusal):
    def __init__(self, cause: str, line: int | None) -> None:
        super().__init__(cause)
        self.line = line or 1  # of the template


def parse(text: str, context: Context) -> tuple[list[str], list[Js]]:
    """There is one more literal than there are values. Raises TemplateFault."""
    if "{{" not in text:
        return [text], []
    try:
        tree = _parser().parse(text)
    except UnexpectedInput as error:
        raise _unreadable(text, error) from None
    pieces: list[list[str]] = [[]]
    values, previous = [], ""
    for part, following in zip(tree.children, [*tree.children[1:], ""], strict=True):
        if isinstance(part, Tree):
            values.append(_pipeline(part.children[1], context, 0))
            pieces.append([])
        elif part.type == "TEXT":
            kept = part.lstrip(_SPACE) if previous.endswith("-}}") else str(part)
            opening = following.children[0] if isinstance(following, Tree) else following
            pieces[-1].append(kept.rstrip(_SPACE) if str(opening).startswith("{{-") else kept)
        previous = str(part.children[2]) if isinstance(part, Tree) else part if part.type == "COMMENT" else ""
    return ["".join(texts) for texts in pieces], values


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", lexer_callbacks={"NAME": _known})


def _known(name: Token) -> Token:
    """Checked while reading, so that `range $row := .rows` is refused for `range` and not for its dollar sign."""
    if name not in FUNCTIONS and name not in _WORDS:
        advice = did_you_mean(name[:50], FUNCTIONS) or " Work it out in a javascript action instead."
        raise TemplateFault(f"{quoted(str(name))} cannot be imported in a template.{advice}", name.line)
    return name


def _unreadable(text: str, error: UnexpectedInput) -> TemplateFault:
    if getattr(getattr(error, "token", None), "type", "") == "$END":
        return TemplateFault("a {{ has no closing }}.", error.line)
    rest = text[error.pos_in_stream :][:30].partition("\n")[0]
    return TemplateFault(f"the template cannot be read at {quoted(rest)}.", error.line)


def _pipeline(pipeline: Tree[Token] | Token, context: Context, depth: int) -> Js:
    assert isinstance(pipeline, Tree)
    depth += len(pipeline.children)
    piped: list[Js] = []  # each command's value is the last argument of the next
    for command in pipeline.children:
        assert isinstance(command, Tree)
        first, *rest = command.children
        token = first if isinstance(first, Token) else first.children[-1]
        assert isinstance(token, Token)
        try:
            if depth > _MAX_DEPTH:
                raise Refusal(f"brackets and pipes go more than {_MAX_DEPTH} deep, which is the limit.")
            arguments = [*(_operand(operand, context, depth) for operand in rest), *piped]
            if token.type == "NAME" and token in FUNCTIONS:
                piped = [call(token, arguments, context)]
            elif arguments:
                raise Refusal(f"{quoted(str(token))} is not a function, so it takes no argument and no pipe.")
            else:
                piped = [_operand(first, context, depth)]
        except TemplateFault:
            raise
        except Refusal as refusal:
            raise TemplateFault(str(refusal), token.line) from None
    return piped[0]


def _operand(operand: Tree[Token] | Token, context: Context, depth: int) -> Js:
    if isinstance(operand, Tree):
        inner, closing = operand.children
        return _pipeline(inner, context, depth).member(*str(closing).split(".")[1:])
    match operand.type:
        case "FIELD":
            action, *fields = operand.split(".")[1:]
            return context.result(action.removeprefix("variable_actions_")).member(*fields)
        case "NAME":
            return literal(_WORDS[operand]) if operand in _WORDS else call(operand, [], context)
        case "NUMBER":
            return literal(as_number(str(operand)))
        case "STRING":
            return literal(_ESCAPE.sub(_unescaped, operand[1:-1]))
    return literal(operand[1:-1].replace("\r", "") if operand.type == "RAW" else operand[2:-2])


def _unescaped(escape: re.Match[str]) -> str:
    if escape[1]:
        return _CONTROLS[escape[1]]
    point = int(escape[escape.lastindex], 16) if escape.lastindex else -1
    if not 0 <= point <= 0x10FFFF or 0xD800 <= point <= 0xDFFF:
        raise Refusal(f"the escape at {quoted(escape.string[escape.start() :][:10])} cannot be imported.")
    return chr(point)
