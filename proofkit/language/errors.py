"""The error for bad input, which the command line reports with exit code 2."""


class InputError(ValueError):
    """Input that cannot be used. The message names the place and the cause."""
