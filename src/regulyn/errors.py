"""The error for anything that a user can mend."""


class InputError(ValueError):
    """Bad input. The message names the file or argument, the place, the cause and the mend."""
