"""What the fuzz tests share. DUCKWALK_FUZZ=20 gives each twenty times as many cases, with a new seed."""

import os
import sys

from hypothesis import Phase, settings
from hypothesis import strategies as st
from msgspec import inspect

_TIMES = int(os.environ.get("DUCKWALK_FUZZ", "1"))

INTEGERS = st.sampled_from([0, -1, 2**31, 2**63 - 1, 2**63, -(2**63), 2**64, 10**400]) | st.integers(-200, 200)
FLOATS = st.sampled_from([sys.float_info.max, -sys.float_info.max, 5e-324, 1e9, -1e9, 1e18]) | st.floats(-1e4, 1e4)
TEXTS = st.text(max_size=12) | st.sampled_from(
    ["\0", "\x1b[2J\r\n", "'; DROP TABLE walks; --", "../..", "%s{0}[[x]]", "a" * 50_000, "( " * 20_000, "\n" * 9000]
)
JSON = st.recursive(
    st.none() | st.booleans() | INTEGERS | FLOATS | TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner, max_size=3),
    max_leaves=5,
)


def examples(count, shrinks=True):
    """A program that a case has killed can shrink nothing."""
    phases = list(Phase) if shrinks else [Phase.explicit, Phase.generate]
    return settings(max_examples=count * _TIMES, derandomize=_TIMES == 1, phases=phases)


def extremes(shape, **named):
    """JSON of the right types for a msgspec shape, whatever its limits. A new message or field is fuzzed unasked."""

    def of(kind):
        match kind:
            case inspect.StructType():
                fields = {field.name: named.get(field.name, of(field.type)) for field in kind.fields}
                required = {field.name: fields.pop(field.name) for field in kind.fields if field.required}
                tag = {kind.tag_field: st.just(kind.tag)} if kind.tag else {}
                return st.fixed_dictionaries(tag | required, optional=fields)
            case inspect.UnionType():
                return st.one_of(map(of, kind.types))
            case inspect.VarTupleType() | inspect.ListType():
                return st.lists(of(kind.item_type), max_size=2)
            case inspect.TupleType():
                return st.tuples(*map(of, kind.item_types))
            case inspect.DictType():
                return st.dictionaries(TEXTS, of(kind.value_type), max_size=2)
            case inspect.LiteralType():
                return st.sampled_from(kind.values)
        plain = {inspect.IntType: INTEGERS, inspect.FloatType: FLOATS, inspect.StrType: TEXTS}
        return (plain | {inspect.BoolType: st.booleans(), inspect.NoneType: st.none()}).get(type(kind), JSON)

    return of(inspect.type_info(shape))


@st.composite
def mangled(draw, sound):
    """Sound bytes with a few pieces overwritten, put in or cut out."""
    data = draw(sound)
    for at, cut, junk in draw(
        st.lists(st.tuples(st.integers(0, len(data)), st.integers(0, 9), st.binary(max_size=6)), max_size=3)
    ):
        data = data[:at] + junk + data[at + cut :]
    return data
