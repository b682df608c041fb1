"""Why the checker did not accept something."""


class Rejected(Exception):
    """The evidence does not establish the claim. The message says what was needed and what was found."""


class Undefined(Rejected):
    """An expression surely has no value at the point."""


class CannotTell(Rejected):
    """Evaluation was inconclusive. Nothing follows about the value, nor about whether there is one."""


class TooCostly(CannotTell):
    """Evaluation was stopped at its work limit, so more precision would not help."""
