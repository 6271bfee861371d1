import re
from unittest.mock import patch

from hypothesis import example, given, settings
from hypothesis import strategies as st

from regulyn.io import scan

PARTS = [b"\r", b"\n", b"e", b"E", b"-", b"+", b"12345", b"0", b",", b"\xe5"]


@settings(max_examples=200)
@given(st.lists(st.sampled_from(PARTS), max_size=20).map(b"".join), st.integers(1, 9))
@example(b"1e-1234567890", 2)
@example(b"00E1234567890", 3)
def test_searches_agree_with_python_across_the_ends_of_pieces(data, piece):
    with patch.object(scan, "_PIECE", piece):
        assert scan.count(data, ",", 2) == data.count(b",", 2)
        assert scan.has_lone_return(data) == bool(re.search(rb"\r[^\n]", data))
        assert scan.has_long_exponent(data) == bool(re.search(rb"[eE][-+]?\d{10}", data))
