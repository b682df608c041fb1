"""The operators, by the way that tests use them."""

from proofkit.language.operators import OPERATORS

FUNCTIONS = [
    name
    for name, operator in OPERATORS.items()
    if operator.callable and not operator.written and operator.signature.arity != 0
]
UNARY = [
    name for name in FUNCTIONS if OPERATORS[name].signature.entrywise and OPERATORS[name].signature.arity == 1
]
