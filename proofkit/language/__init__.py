"""The claim language: its tree, operators, types, parser and printers."""

from proofkit.language.calculus import NoDerivative, derivative
from proofkit.language.claim import Claim, elaborated, parse_claim, parse_variables
from proofkit.language.definitions import Definitions, parse_definitions
from proofkit.language.domains import Domain
from proofkit.language.elaboration import Scope
from proofkit.language.errors import IllTyped, InputError
from proofkit.language.latex import to_latex
from proofkit.language.parser import parse, parse_domain, parse_relation
from proofkit.language.text import to_text
from proofkit.language.tree import Bind, Call, Expr, Num, Var

__all__ = [
    "Bind",
    "Call",
    "Claim",
    "Definitions",
    "Domain",
    "Expr",
    "IllTyped",
    "InputError",
    "NoDerivative",
    "Num",
    "Scope",
    "Var",
    "derivative",
    "elaborated",
    "parse",
    "parse_claim",
    "parse_definitions",
    "parse_domain",
    "parse_relation",
    "parse_variables",
    "to_latex",
    "to_text",
]
