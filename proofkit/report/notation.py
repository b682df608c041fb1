"""Text in the claim language, as mathematics. What cannot be read back is shown as it was typed."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache

from markupsafe import Markup

from proofkit.language import Domain, Expr, InputError, Var, parse, parse_domain, to_latex
from proofkit.language.domains import Copies, Distributed, Functions, Gaussian, Maps, Named, Random, Sequences
from proofkit.language.operators import OPERATORS
from proofkit.language.parser import parse_axiom, parse_end
from proofkit.language.tokens import normal_name
from proofkit.language.tree import INFINITY, Call, call, children, substitute, with_children
from proofkit.report.typeset import equation, formula, typesets

NAME = re.compile(r"(?<![.\w])[^\W\d]\w*")
_QUOTED = re.compile(r"'[^']*'|\"[^\"]*\"")
_LETTER = re.compile(r"\b(?:[a-z]|\w+_\d+)\b")  # within a quoted domain, other words may be its own
_HOLE, _TAG = re.compile(r"#\d+"), re.compile(r"<[\w.]*>")
_KEYWORDS = {"and", "or", "not", "where", "given", "defined", "builtin", "Normal", "log2", "ln"}
_NOUNS = {"set": "a set", "filtration": "a filtration"}
_FIRST_STAND_IN = 0xF0000  # a private character stands for a paper's symbol until the formula is printed
LONGEST = 6000

_latex = lru_cache(maxsize=8192)(to_latex)
_domain = lru_cache(maxsize=1024)(parse_domain)


class ReportNotation:
    """`symbols` spells some names in LaTeX, and `terms` says what others stand for. `laws` are no sets.

    Under a key such as `f()`, the LaTeX has a hole `#1` for each argument.
    """

    def __init__(
        self,
        names: Iterable[str] = (),
        symbols: Mapping[str, str] = {},
        terms: Mapping[str, str] = {},
        laws: Iterable[str] = (),
    ) -> None:
        self._laws = frozenset(map(Var, laws))
        self.names = frozenset((*names, *symbols))
        spelt = {name: _TAG.sub("", latex) for name, latex in symbols.items() if name not in terms}
        self._templates = {name[:-2]: latex for name, latex in spelt.items() if name.endswith("()")}
        self._spelling: dict[int, str] = {}
        self._values: dict[str, Expr] = {
            name: self._stand_in(latex) for name, latex in spelt.items() if _is_symbol(latex)
        }
        read = {name: self.read(text) for name, text in terms.items()}
        self._values |= {name: self._spelt(term) for name, term in read.items() if term}

    def _stand_in(self, latex: str) -> Var:
        self._spelling[code := _FIRST_STAND_IN + len(self._spelling)] = f"{{{latex}}}"
        return Var(chr(code))

    def _spelt(self, expr: Expr) -> Expr:
        return (
            substitute(self._filled(expr) if self._templates else expr, self._values)
            if self._values
            else expr
        )

    def _filled(self, expr: Expr) -> Expr:
        """Notation that was read as a function of its letters is printed as the paper has it."""
        match expr:
            case Call("apply", (Var(name), *arguments)) if name in self._templates:
                letters = {f"#{at}": f"{{{self.latex(arg)}}}" for at, arg in enumerate(arguments, 1)}
                latex = _HOLE.sub(lambda hole: letters.get(hole[0], hole[0]), self._templates[name])
                if _is_symbol(latex):
                    return self._stand_in(latex)
        return with_children(expr, map(self._filled, children(expr)))

    def read(self, text: str) -> Expr | None:
        return _read(text, self._names_in(text))

    def _names_in(self, text: str) -> frozenset[str]:
        """Only these matter to its reading, so a text that many claims quote is read once."""
        spelt = normal_name(text)
        return frozenset(name for name in self.names if name in spelt)

    def latex(self, expr: Expr) -> str:
        return _latex(self._spelt(expr)).translate(self._spelling)

    def __call__(self, text: str, large: bool = False) -> Markup:
        if (expr := self.read(text)) is None:
            return as_typed(text)
        if isinstance(expr, Call) and expr.op == "==" and text.startswith("defined("):
            return formula(self.latex(expr.args[0])) + " is defined"
        return (equation if large else formula)(self.latex(expr))

    def declarations(self, variables: Mapping[str, str]) -> list[Markup]:
        """Neighbours with the same domain are declared together."""
        groups: list[tuple[list[str], str]] = []
        for name, text in variables.items():
            if not groups or groups[-1][1] != text or text.startswith(("seq", "iid")) or self._templates:
                groups.append(([], text))
            groups[-1][0].append(name)
        return [self._declaration(names, text) for names, text in groups]

    def _declaration(self, names: list[str], text: str) -> Markup:
        try:
            domain = _domain(text, self._names_in(text))
        except InputError:
            return as_typed(f"{', '.join(names)} in {text}")
        if names[0] in self._templates:
            return (
                formula(_HOLE.sub(r"\\square ", self._templates[names[0]])) + ", any function of its letters"
            )
        return Markup(" ").join(self._said([*map(Var, names)], domain))

    def _said(self, members: list[Expr], domain: Domain, depth: int = 0) -> Iterator[Markup | str]:
        """In the words of a paper, which says "a random X" and not "X in a set of random variables"."""
        subject = ", ".join(map(self.latex, members))
        parts = [*map(self.latex, domain.args)]
        if isinstance(domain, Sequences):
            index = Var(next(name for name in (*"ijklm"[depth:], "ι") if name not in self.names))
            yield from self._said([call("index", members[0], index)], domain.values, depth + 1)
            last = "" if domain.args[1] == INFINITY else rf" \le {parts[1]}"
            yield Markup("({})").format(formula(rf"{parts[0]} \le {to_latex(index)}{last}"))
        elif isinstance(domain, Gaussian):
            size = r" \times ".join(parts)
            yield from ("standard Gaussian", formula(rf"{subject} \in \mathbb{{R}}^{{{size}}}"))
        elif isinstance(domain, Random):
            if isinstance(domain, Copies):
                subject = rf"{{{subject}}}_{{1}}, \dots, {{{subject}}}_{{{parts[0]}}}"
            values = domain.args[-1]
            is_law = isinstance(values, Distributed) or (
                isinstance(values, Named) and (values.term in self._laws or _is_law(values))
            )
            yield "i.i.d." if isinstance(domain, Copies) else "random"
            yield formula(subject + (r" \sim " if is_law else r" \in ") + parts[-1])
        elif isinstance(domain, Functions):
            yield formula(rf"{subject} \colon {parts[0]} \to \mathbb{{R}}")
            yield from (Markup("({})").format(Markup(", ").join(map(formula, parts[1:]))),) * bool(parts[1:])
        elif isinstance(domain, Maps):
            yield formula(rf"{subject} \colon " + r" \times ".join(parts[:-1]) + rf" \to {parts[-1]}")
        elif domain.op in ("pd", "psd", "symmetric", "convex_set"):
            words = {"pd": "positive definite", "psd": "positive semidefinite", "convex_set": "closed convex"}
            sign, size = (
                (r"\subseteq", parts[0])
                if domain.op == "convex_set"
                else (r"\in", rf"{parts[0]} \times {parts[0]}")
            )
            yield from (
                words.get(domain.op, domain.op),
                formula(rf"{subject} {sign} \mathbb{{R}}^{{{size}}}"),
            )
        elif domain.op in _NOUNS:
            yield from (_NOUNS[domain.op] if len(members) == 1 else f"{domain.op}s", formula(subject))
        else:
            yield formula(rf"{subject} \in {self.latex(domain)}")


def as_typed(text: str) -> Markup:
    return Markup("<code>{}</code>").format(text)


def at_commas(text: str) -> list[str]:
    """The text, cut at each comma that no bracket encloses."""
    parts, depth, start = [], 0, 0
    for found in re.finditer(r"[][(){}]|, ", text):
        depth += (found[0] in "([{") - (found[0] in ")]}")
        if found[0] == ", " and not depth:
            parts.append(text[start : found.start()])
            start = found.end()
    return [*parts, text[start:]]


def _is_law(domain: Named) -> bool:
    return isinstance(domain.term, Call) and domain.term.op not in ("index", "apply")


def _is_symbol(latex: str) -> bool:
    return not re.search(r"#|^[_^/]", latex) and typesets(latex)


@lru_cache(maxsize=8192)
def _read(text: str, declared: frozenset[str]) -> Expr | None:
    """A proof names variables of its own, so any word that the language does not know is taken for one."""
    if len(text) > LONGEST:
        return None
    known = _KEYWORDS.union(operator.word for operator in OPERATORS.values())
    names = declared | (
        {*NAME.findall(_QUOTED.sub("", text)), *_LETTER.findall(text)} - known - {"pi", "oo", "E"}
    )
    text = re.sub(r"(^|[(,] ?)-1\*", r"\1-", text.replace("+ -1*", "- ").replace("+ -", "- "))
    with suppress(InputError, RecursionError):
        return parse(text, names)
    with suppress(InputError, RecursionError):
        return parse_end(text, names)
    with suppress(InputError, RecursionError):
        return parse_axiom(text, names, {})
    with suppress(InputError, RecursionError):  # a lemma's set may be given a domain
        return parse_domain(text, names)
    return None
