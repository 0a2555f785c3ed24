"""What property tests draw from."""

from hypothesis import strategies as st


def nested(leaves, names):
    return st.recursive(
        leaves, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(names, inner, max_size=3), max_leaves=8
    )


scalars = (
    st.none()
    | st.booleans()
    | st.integers()
    | st.sampled_from([2**53 - 1, 2**53, 2**53 + 1, -(2**63) - 1, 10**30, 1e16, 1e21])
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text()
)
json_values = nested(scalars, st.text())
