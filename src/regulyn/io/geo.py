"""Finds the table in GEO's series matrix and GDS SOFT files."""

import re

from regulyn.errors import InputError

_OPENING = re.compile(rb'\s*"?[!^](Series_|DATABASE|DATASET)', re.IGNORECASE)
_BEGIN = re.compile(rb'^"?!(series_matrix|dataset)_table_begin.*\n', re.IGNORECASE | re.MULTILINE)


def geo_table(data: bytes, name: str) -> bytes:
    """The table of a GEO file, on its own line numbers. Any other text is returned as it is."""
    if not _OPENING.match(data):
        return data
    begin = _BEGIN.search(data)
    end = data.rfind(b"_table_end")
    if not begin or end < begin.end():
        raise InputError(
            f"{name}: this GEO file has no whole table of expression values. Download the series "
            "matrix file or the GDS SOFT file again."
        )
    return b"\n" * data.count(b"\n", 0, begin.end()) + data[begin.end() : data.rfind(b"\n", 0, end)]
