import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from goldboard.db.packing import pack, unpack

LENGTHS = st.integers(0, 20)
NUMBERS = arrays(st.sampled_from([np.bool_, np.int16, np.int64, np.float64]), LENGTHS)
BITS = arrays(np.int16, LENGTHS, elements=st.integers(0, 1))
TEXTS = st.lists(st.text() | st.lists(st.text()).map(tuple)).map(
    lambda items: np.fromiter(items, object, len(items))
)


@settings(max_examples=40)
@given(st.dictionaries(st.text(), NUMBERS | BITS | TEXTS, max_size=4))
def test_arrays_come_back_as_they_went_in(named):
    unpacked = unpack(pack(named))
    assert list(unpacked) == list(named)
    for name, array in named.items():
        np.testing.assert_array_equal(unpacked[name], array, strict=True)
