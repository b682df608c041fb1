"""The errors of the claim language."""


class InputError(ValueError):
    """Input that cannot be used, which the command line reports with exit code 2.

    The message names the place and the cause.
    """

    def within(self, place: str) -> "InputError":
        """The same complaint, with its place in front."""
        return InputError(f"{place}, {self}")


class Undeclared(InputError):
    """A text uses a name that has no domain."""

    def __init__(self, message: str, name: str = "") -> None:
        super().__init__(message)
        self.name = name

    def within(self, place: str) -> InputError:
        return Undeclared(f"{place}, {self}", self.name)


class IllTyped(InputError):
    """A claim that can be read but has no meaning. It is `undecided`, and the rest of its document runs."""


class Unhandled(Exception):
    """A back end has no rule for an operator."""
