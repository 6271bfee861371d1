"""The one meaning of `random_state`."""

from numbers import Integral

from regulyn.errors import InputError


def check_seed(random_state: object) -> int:
    """The seed as an integer that both NumPy and the kernels take."""
    if not (isinstance(random_state, Integral) and 0 <= int(random_state) < 2**63):
        raise InputError(f"The seed is {random_state!r}. Give a whole number from 0 to 2**63 - 1.")
    return int(random_state)
