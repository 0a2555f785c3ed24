"""A node's settings, each declared once. The form, validation, file format and reference all read these."""

import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypedDict, TypeVar, Unpack, overload

from webapp.durations import parse_duration
from webapp.errors import Refusal, did_you_mean
from webapp.expressions.expression import Expression, Script
from webapp.expressions.scanner import expand_braces
from webapp.expressions.scope import Computed
from webapp.expressions.template import Fixed, join_text, parse_template
from webapp.memory.address import MAX_KEY
from webapp.values import UNDEFINED, Object, as_boolean, as_number, as_text, is_blank, is_truthy, quoted, to_json

if TYPE_CHECKING:
    from webapp.engine.node import Node

T = TypeVar("T")

_RESERVED_NAMES = frozenset(
    """input items outputs instance secrets run stored item response globalThis undefined NaN Infinity
    Array BigInt Boolean Date Error JSON Math Number Object Promise RegExp Set String Symbol await break case catch
    class const continue debugger default delete do else enum export extends false finally for function if import in
    instanceof let new null return super switch this throw true try typeof var void while with yield""".split()  # noqa: SIM905
)


class Options(TypedDict, total=False):
    default: Any  # what a blank setting means
    required: bool
    when: Mapping[str, Sequence[Any]]  # used, and shown, only while these earlier settings have one of these values
    required_when: Mapping[str, Sequence[Any]]
    more: bool  # shown under "More"
    key: str  # its name in the file, where that cannot be the attribute's
    placeholder: str
    suggest: str  # what the form completes it from: collections, keys, workflows, instances or variables
    from_name: bool  # if blank, it is given a value made from the node's name, once, in the file


class Setting(Generic[T]):
    """As an attribute of a running node, it gives the setting's value for the current item."""

    widget: ClassVar[str] = "text"
    kind: ClassVar[str] = "text"  # as the reference names it
    blank: ClassVar[Any] = None
    takes_expressions: ClassVar[bool] = True

    def __init__(self, label: str, help: str = "", **options: Unpack[Options]) -> None:
        self.label = label
        self.help = help
        self.default = options.get("default", self.blank)
        self.required = options.get("required", False)
        self.when = options.get("when", {})
        self.required_when = options.get("required_when", {})
        self.more = options.get("more", False)
        self.key = options.get("key", "")
        self.placeholder = options.get("placeholder", "")
        self.suggest = options.get("suggest", "")
        self.from_name = options.get("from_name", False)

    def __set_name__(self, owner: type, name: str) -> None:
        self.attribute = name
        self.key = self.key or name

    @overload
    def __get__(self, node: None, owner: type) -> Self: ...
    @overload
    def __get__(self, node: "Node", owner: type) -> T: ...
    def __get__(self, node: "Node | None", owner: type) -> Any:
        # A constant is an attribute of the node itself, so only a setting with an expression gets here.
        return self if node is None else node.step.current(self)

    def is_given(self, typed: Any) -> bool:
        return not is_blank(typed)

    def parse(self, typed: Any) -> Computed:
        return parse_template(typed, self.join) if self.takes_expressions else Fixed(typed)

    def join(self, literals: Sequence[str], values: Sequence[Any]) -> Any:
        """Writes the values of `{{ }}` between the typed texts."""
        return join_text(literals, values)

    def convert(self, value: Any) -> T:
        """Checks a typed or computed value and gives what the node works with. Raises Refusal."""
        return value  # type: ignore[no-any-return]

    def is_ready(self, column: list[Any], kinds: set[type]) -> bool:
        """Whether these values, of these types, need no converting. One look at all spares a call for each."""
        return type(self).convert is Setting.convert and Refusal not in kinds

    def refusal(self, cause: object) -> Refusal:
        return Refusal(f"{self.label}: {cause}")


class Text(Setting[str]):
    blank = ""

    def __init__(self, label: str, help: str = "", *, max_length: int = 0, **options: Unpack[Options]) -> None:
        super().__init__(label, help, **options)
        self.max_length = max_length

    def convert(self, value: Any) -> str:
        text = as_text(value)
        if self.required and not text:
            raise Refusal(f"it is {'empty' if value == '' else quoted(value)}.")
        if self.max_length and len(text) > self.max_length:
            raise Refusal(f"it has {len(text):,} characters, and the limit is {self.max_length:,}.")
        return text


class LongText(Text):
    widget = "lines"


class PlainText(Text):
    """Text in which `{{ }}` means nothing."""

    kind = "plain text"
    takes_expressions = False


class VariableName(PlainText):
    kind = "variable name"

    def convert(self, value: Any) -> str:
        return check_variable_name(super().convert(value))


def check_variable_name(name: str) -> str:
    if not re.fullmatch(r"[^\W\d]\w{0,99}", name):
        raise Refusal(
            f"{quoted(name)} cannot name a variable. Use up to 100 letters, digits and _, and no digit first."
        )
    if name in _RESERVED_NAMES:
        raise Refusal(f"{quoted(name)} already means something in expressions. Choose another name.")
    return name


class Key(Text):
    """A key of the store. A missing field must never become part of one."""

    def __init__(self, label: str, help: str = "", *, max_length: int = MAX_KEY, **options: Unpack[Options]) -> None:
        super().__init__(label, help, max_length=max_length, **options)

    def join(self, literals: Sequence[str], values: Sequence[Any]) -> Any:
        return join_text(literals, [_present(value) for value in values])

    def convert(self, value: Any) -> str:
        return super().convert(_present(value))


def _present(value: Any) -> Any:
    if value is None or value is UNDEFINED:
        raise Refusal(
            f"a {{{{ }}}} in it gave {quoted(value)}. Check the field's name, or filter such items out first."
        )
    return value


class Choice(Setting[str]):
    widget = "choice"
    kind = "choice"
    takes_expressions = False

    def __init__(self, label: str, choices: Mapping[str, str], help: str = "", **options: Unpack[Options]) -> None:
        """`choices` maps values to labels. The first is the default, unless another is given or one is required."""
        if not options.get("required"):
            options.setdefault("default", next(iter(choices)))
        super().__init__(label, help, **options)
        self.choices = choices

    def convert(self, value: Any) -> str:
        text = as_text(value).lower()
        for choice in self.choices:
            if choice.lower() == text:
                return choice
        known = ", ".join(filter(None, self.choices))
        raise Refusal(f"{quoted(value)} is not one of {known}.{did_you_mean(text, self.choices)}")


class Flag(Setting[bool]):
    widget = "flag"
    kind = "true or false"
    takes_expressions = False
    blank = False

    def convert(self, value: Any) -> bool:
        return as_boolean(value)


class Number(Setting[Any]):
    """An int or a float; None if blank with no default."""

    kind = "number"
    unit = ""

    def __init__(
        self,
        label: str,
        help: str = "",
        *,
        least: float | None = None,
        most: float | None = None,
        whole: bool = False,
        **options: Unpack[Options],
    ) -> None:
        super().__init__(label, help, **options)
        self.least, self.most, self.whole = least, most, whole

    def read(self, value: Any) -> int | float:
        return as_number(value)

    def convert(self, value: Any) -> Any:
        number = self.read(value)
        if self.whole and number != int(number):
            raise Refusal(f"{quoted(value)} is not a whole number.")
        if self.least is not None and number < self.least:
            raise Refusal(f"{quoted(value)} is too small. The least is {self.least:,}{self.unit}.")
        if self.most is not None and number > self.most:
            raise Refusal(f"{quoted(value)} is too large. The most is {self.most:,}{self.unit}.")
        return int(number) if self.whole else number


class Duration(Number):
    """Seconds."""

    kind = "duration"
    unit = " s"

    def read(self, value: Any) -> int | float:
        return parse_duration(value)


class Value(Setting[Any]):
    """Any JSON value, filled leaf by leaf."""

    widget = "value"
    kind = "any value"

    def is_given(self, typed: Any) -> bool:
        return typed is not UNDEFINED


class Fields(Setting[Object]):
    """Names, each with a value."""

    widget = "fields"
    kind = "mapping"
    blank: ClassVar[Any] = {}

    def __init__(self, label: str, help: str = "", *, most: int = 0, **options: Unpack[Options]) -> None:
        super().__init__(label, help, **options)
        self.most = most

    def is_given(self, typed: Any) -> bool:
        return not is_blank(typed) and typed != {}

    def parse(self, typed: Any) -> Computed:
        parsed = super().parse(typed)
        if not isinstance(parsed, Expression):
            self.convert(typed)  # its shape is known already
        return parsed

    def is_ready(self, column: list[Any], kinds: set[type]) -> bool:
        return type(self).convert is Fields.convert and kinds == {dict} and not self.most

    def convert(self, value: Any) -> Object:
        if type(value) is not dict:
            raise Refusal(f"{quoted(value)} is not a mapping of names to values.")
        if self.most and len(value) > self.most:
            raise Refusal(f"there are {len(value):,}, and the limit is {self.most:,}.")
        return value


class Headers(Fields):
    """HTTP headers, in which data cannot begin another."""

    def convert(self, value: object) -> Object:
        headers = {}
        for name, text in super().convert(value).items():
            if not re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.ASCII):
                raise Refusal(f"{quoted(name)} cannot name a header.")
            headers[name] = re.sub(r"[\x00-\x1f\x7f]+", " ", as_text(text)).strip()
        return headers


class Values(Setting[list[Any]]):
    """A list. One value alone counts as a list of one."""

    widget = "list"
    kind = "list"
    blank: ClassVar[Any] = []

    def is_given(self, typed: Any) -> bool:
        return not is_blank(typed) and typed != []

    def convert(self, value: Any) -> list[Any]:
        if value is UNDEFINED:
            raise Refusal("it is undefined. Check the names in the expression.")
        return value if isinstance(value, list) else [value]


class Formula(Setting[Any]):
    """Bare JavaScript. UNDEFINED if blank."""

    widget = "formula"
    kind = "expression"
    blank = UNDEFINED

    def parse(self, typed: Any) -> Computed:
        if isinstance(typed, dict | list):
            return parse_template(typed)
        return Expression(expand_braces(typed if isinstance(typed, str) else to_json(typed)))


class Condition(Formula):
    widget = "condition"

    def is_ready(self, column: list[Any], kinds: set[type]) -> bool:
        return kinds == {bool}

    def convert(self, value: Any) -> bool:
        return is_truthy(value)


class Body(Setting[Any]):
    """The body of a JavaScript function. Its value is what that returns."""

    widget = "script"
    kind = "JavaScript"

    def parse(self, typed: Any) -> Computed:
        return Script(as_text(typed))
