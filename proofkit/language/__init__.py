"""The claim language: its tree, parser and printers."""

from proofkit.language.calculus import NoDerivative, derivative
from proofkit.language.claim import Claim, parse_claim, parse_variables
from proofkit.language.definitions import Definitions, parse_definitions
from proofkit.language.errors import InputError
from proofkit.language.latex import to_latex
from proofkit.language.parser import parse, parse_domain, parse_relation
from proofkit.language.text import to_text
from proofkit.language.tree import Bind, Call, Domain, Expr, Num, Var

__all__ = [
    "Bind",
    "Call",
    "Claim",
    "Definitions",
    "Domain",
    "Expr",
    "InputError",
    "NoDerivative",
    "Num",
    "Var",
    "derivative",
    "parse",
    "parse_claim",
    "parse_definitions",
    "parse_domain",
    "parse_relation",
    "parse_variables",
    "to_latex",
    "to_text",
]
