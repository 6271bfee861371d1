"""Pieces of messages and notes."""

from collections.abc import Iterable


def counted(count: int, noun: str) -> str:
    """'1 gene', '2 genes'."""
    return f"{count:,} {noun}{'' if count == 1 or noun.endswith('s') else 's'}"


def examples(names: Iterable[object], shown: int = 4) -> str:
    """The first few distinct names, quoted."""
    distinct = list(dict.fromkeys(map(str, names)))
    rest = f" and {len(distinct) - shown:,} more" if len(distinct) > shown else ""
    return (", ".join(repr(name[:60]) for name in distinct[:shown]) or "none") + rest
