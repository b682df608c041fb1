"""Prose and formulas as HTML with MathML. Whatever cannot be typeset is shown as its source."""

from __future__ import annotations

import re
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from itertools import accumulate

from markupsafe import Markup, escape
from math_core import LatexError, LatexToMathML

from proofkit.report.wording import plain

# The converter recurses without a limit, by up to 2 kB of stack for each character, and an overflow ends the
# process. So a long formula gets a stack that it cannot fill, and may define no macro to grow by.
MAX_LENGTH, _STACK_BYTES, _FITS_ANY_STACK = 20_000, 2**27, 100
# Browsers flatten what is nested much deeper.
MAX_DEPTH = 200
_STACK_LOCK = threading.Lock()
_CONVERTER = LatexToMathML(ignore_unknown_commands=True, allow_unreliable_rendering=True, fancy_error=False)
_DEFINITION = re.compile(
    r"\\(?:[gex]?def|let|[A-Za-z]*(?:[cC]ommand|[eE]nvironment)|Declare[A-Za-z]+)(?![A-Za-z])"
)
_TAG = re.compile(r"<(/?)[^>]*?(/?)>")
_FORMULA = re.compile(
    r"""(?P<dollar>\\\$)
    | \$\$(?P<display>(?:[^$\\]|\\.)+)\$\$
    | \\\[(?P<bracketed>(?:[^\\]|\\[^][])+)\\\]
    | \$(?P<inline>(?:[^$\\]|\\.)+)\$(?!\d)
    | \\\((?P<parenthesised>(?:[^\\]|\\[^()])+)\\\)""",
    re.VERBOSE | re.DOTALL,
)
# A formula's own labels and references would put ids and dead links in the page.
_LABEL = re.compile(r"\\label\s*\{[^{}]*\}")
_REFERENCE = re.compile(r"\\(?:eq)?ref(?=\s*\{)")
_IN_WORDS = re.compile(r"\\text\{([^{}]*)\}")
_UNKNOWN = re.compile(r"<merror[^>]*><mtext>\\?([^<]*)</mtext></merror>")
_ROWS = re.compile(r"\\(?:begin|tag)\b|\\\\")
_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|.", re.DOTALL)
_OPENERS = {"{", r"\left", r"\begin", "(", "["}
_CLOSERS = {"}", r"\right", r"\end", ")", "]"}
_BREAKS = {
    "=",
    "<",
    ">",
    "+",
    "-",
    r"\le",
    r"\leq",
    r"\ge",
    r"\geq",
    r"\ne",
    r"\neq",
    r"\land",
    r"\lor",
    r"\quad",
    r"\qquad",
    r"\cdot",
    r"\leqslant",
    r"\geqslant",
    r"\lesssim",
}
_SHORT = 40


@lru_cache(maxsize=16384)
def formula(latex: str, display: bool = False) -> Markup:
    """One formula. A long inline one comes in pieces, since browsers do not wrap MathML."""
    source = _REFERENCE.sub(r"\\text", _LABEL.sub("", plain(latex)))
    cut = [] if display or len(source) <= _SHORT else [_pieces(source)]
    for pieces in (*cut, [source], [_IN_WORDS.sub(_without_commands, source)]):
        if typeset := _mathml(pieces, display):
            return Markup(_UNKNOWN.sub(_by_name, "<wbr>".join(typeset)))
    return Markup('<code class="source">{}</code>').format(plain(latex))


def typesets(latex: str) -> bool:
    """Whether all of it becomes mathematics."""
    return not re.search('^<code|class="unknown"', formula(latex))


def _without_commands(words: re.Match[str]) -> str:
    return r"\text{" + re.sub(r"\\([A-Za-z]+)", r"\1 ", words[1]) + "}"


def _by_name(command: re.Match[str]) -> str:
    """The converter's mark on a command that it does not know would read as a fault in the paper."""
    return f'<mtext class="unknown">{command[1]}</mtext>'


def _mathml(pieces: list[str], display: bool) -> list[str] | None:
    def convert() -> list[str] | None:
        try:
            return [_CONVERTER.convert_with_local_state(piece, displaystyle=display) for piece in pieces]
        except LatexError:
            return None

    longest = max(map(len, pieces))
    if longest > MAX_LENGTH or any(map(_DEFINITION.search, pieces)):
        return None
    if longest <= _FITS_ANY_STACK:
        return convert()
    with _STACK_LOCK, ThreadPoolExecutor(1) as thread:
        usual = threading.stack_size(_STACK_BYTES)
        try:
            converted = thread.submit(convert)
        except RuntimeError:  # a limit on memory leaves no room for the stack
            return None
        finally:
            threading.stack_size(usual)
    typeset = converted.result()
    return typeset if typeset and max(map(_depth, typeset)) <= MAX_DEPTH else None


def _depth(mathml: str) -> int:
    return max(accumulate(-1 if closes else 0 if empty else 1 for closes, empty in _TAG.findall(mathml)))


def equation(latex: str) -> Markup:
    """A formula in display style that is still free to wrap."""
    return Markup(str(formula(latex)).replace("<math>", '<math displaystyle="true">'))


def prose(text: str, strip: bool = True) -> Markup:
    """Text with formulas between dollar signs, and blank lines between paragraphs."""
    text = plain(text).strip() if strip else plain(text)
    parts: list[Markup] = []
    position = 0
    for found in _FORMULA.finditer(text):
        parts.append(_words(text[position : found.start()]))
        position = found.end()
        if found["dollar"]:
            parts.append(Markup("$"))
        elif displayed := found["display"] or found["bracketed"]:
            block = formula(displayed, display=True) if _ROWS.search(displayed) else equation(displayed)
            parts.append(Markup('<span class="display wide">{}</span>').format(block))
        else:
            parts.append(formula(found["inline"] or found["parenthesised"]))
    return Markup("").join([*parts, _words(text[position:])])


def _words(text: str) -> Markup:
    return Markup(re.sub(r"\n\s*\n", '<span class="break"></span>', escape(text)))


def _pieces(latex: str) -> list[str]:
    """The formula cut before each relation or sign that no bracket encloses."""
    pieces: list[list[str]] = [[]]
    depth, previous = 0, "="
    for token in _TOKEN.findall(latex):
        if depth == 0 and token in _BREAKS and previous not in {*_BREAKS, "^", "_", ":", ",", r"\not"}:
            pieces.append(["{}"])  # keeps the sign binary, and so its spacing
        if previous not in (r"\left", r"\right"):
            depth += (token in _OPENERS) - (token in _CLOSERS)
        pieces[-1].append(token)
        previous = previous if token.isspace() else token
    return list(map("".join, pieces))
