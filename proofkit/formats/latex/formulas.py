"""A formula of the paper, respelled in the LaTeX that the report can typeset."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from proofkit.formats.latex import markers
from proofkit.formats.latex.outline import REFERENCES
from proofkit.formats.latex.tokens import Stream, Token, commands, is_command, join, spell
from proofkit.language.errors import InputError

MAX_DEPTH = 100

_LAYOUT = commands(
    """nonumber notag qedhere qed allowbreak nobreak relax noindent centering allowdisplaybreaks tiny
    scriptsize footnotesize small normalsize large Large LARGE huge Huge hfill hfil vfill boldmath
    unboldmath smallskip medskip bigskip newpage clearpage leavevmode unskip ignorespaces begingroup
    endgroup global normalfont sloppy strut mathstrut indent - / @ phantomsection"""
)
# Commands that print nothing of the mathematics, with their arguments as `Stream.skip` reads them.
SILENT = {
    **dict.fromkeys(_LAYOUT, ""),
    **dict.fromkeys((r"\vspace", r"\index", r"\thanks", r"\stepcounter"), "sm"),
    **dict.fromkeys((r"\setlength", r"\addtolength", r"\setcounter", r"\addtocounter"), "mm"),
    **dict.fromkeys((r"\color", r"\textcolor", r"\colorbox", r"\todo", r"\marginpar"), "om"),
    **dict.fromkeys((r"\displaybreak", r"\pagebreak", r"\linebreak", r"\nopagebreak", r"\hyperref"), "o"),
    **dict.fromkeys((r"\noalign", r"\cline"), "m"),
    **dict.fromkeys((r"\scalebox", r"\raisebox"), "moo"),
    r"\resizebox": "smm",
    r"\includegraphics": "som",
    r"\tag": "sm",
}
_SYNONYMS = {
    **dict.fromkeys((r"\mathbbm", r"\mathds", r"\Bbb", r"\mathbbold", r"\vmathbb"), r"\mathbb"),
    **dict.fromkeys((r"\pmb", r"\mathbold", r"\bold", r"\mathbfit"), r"\boldsymbol"),
    **dict.fromkeys((r"\dotsc", r"\dotso", r"\hdots", r"\mathellipsis"), r"\ldots"),
    **dict.fromkeys((r"\dotsb", r"\dotsm", r"\dotsi"), r"\cdots"),
    **dict.fromkeys((r"\nicefrac", r"\sfrac"), r"\tfrac"),
    **dict.fromkeys((r"\EuScript", r"\mathpzc", r"\euscr"), r"\mathscr"),
    **dict.fromkeys((r"\par", r"\newline"), " "),
    **{rf"\{name.capitalize()}": rf"\{name}" for name in ("hat", "bar", "tilde", "vec", "dot", "check")},
    **{rf"\up{name}": rf"\{name}" for name in ("alpha", "beta", "delta", "mu", "pi", "tau")},
    "\\ ": r"\;",
    r"\varlimsup": r"\limsup",
    r"\varliminf": r"\liminf",
    r"\smallsetminus": r"\setminus",
    r"\mathnormal": r"\mathit",
    r"\operatornamewithlimits": r"\operatorname*",
    r"\mleft": r"\left",
    r"\mright": r"\right",
    r"\cr": "\\\\",
    r"\$": "＄",
    r"\vcentcolon": ":",
}
# Their argument is shown as it is.
_TRANSPARENT = commands(
    """ensuremath smash mathclap mathllap mathrlap lefteqn shoveleft shoveright smashoperator vcenter
    cramped mathsmaller mathlarger"""
)
_TEXT = commands(
    """text mbox hbox textrm textup textnormal textit textbf textsf texttt textsc textsl emph intertext
    textmd shortintertext fbox footnote"""
)
_FONTS = commands("""rm bf it sf tt sc sl em bfseries itshape upshape scshape rmfamily ttfamily""")
_SIZED = frozenset(
    rf"\{size}{side}" for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r", "m")
) | {r"\left", r"\right", r"\middle"}
_ANGLES = {"<": r"\langle", ">": r"\rangle"}
# Each environment's stand-in, and the arguments that it drops.
_ENVIRONMENTS = {
    **dict.fromkeys(("split", "align", "flalign", "eqnarray"), ("aligned", "")),
    **dict.fromkeys(("alignat", "alignedat", "IEEEeqnarray"), ("aligned", "om")),
    **dict.fromkeys(("gather", "multline", "multlined"), ("gathered", "")),
    "aligned": ("aligned", ""),
    "smallmatrix": ("matrix", ""),
    "psmallmatrix": ("pmatrix", ""),
    "bsmallmatrix": ("bmatrix", ""),
    "subarray": ("matrix", "m"),
    "dcases": ("cases", ""),
}


def formula(tokens: Sequence[Token]) -> str:
    """The result holds no dollar sign, so it can stand between two."""
    try:
        return join(_respell(tokens, 0)).strip()
    except InputError:
        # A bracket that only looked like an optional argument. The source is still worth showing.
        return spell(token for token in tokens if token.text != "$")


def _respell(tokens: Sequence[Token], depth: int) -> Iterator[str]:
    if depth > MAX_DEPTH:
        raise InputError("the formula is nested too deeply")
    stream = Stream(tokens)
    for token in stream:
        text = token.text
        if not is_command(text):
            yield from () if text == "$" else (text,)
        elif words := markers.shown(text):
            yield rf"\text{{{words}}}"
        elif text in SILENT:
            stream.skip(SILENT[text])
            if text.endswith("box"):
                yield from _text(stream.argument(), depth + 1)
        elif text in _TEXT:
            yield from _text(stream.argument(), depth + 1)
        elif text in REFERENCES or text.startswith(r"\cite"):
            stream.skip("oo")
            yield rf"\text{{{_escape(stream.word())}}}"
        elif text in _TRANSPARENT:
            stream.optional()
        elif text == r"\substack":
            yield from (r"{\begin{matrix}", *_respell(stream.argument(), depth + 1), r"\end{matrix}}")
        elif text in (r"\operatorname", r"\operatornamewithlimits", r"\mathop"):
            yield from _operator(text, stream, depth + 1)
        elif text in (r"\hspace", r"\mspace"):
            yield from () if "-" in _length(stream) else (r"\;",)
        elif text in (r"\kern", r"\mkern", r"\hskip", r"\mskip"):
            skip_dimension(stream)
        elif _SYNONYMS.get(text, text) in _SIZED:
            delimiter = stream.word() or "."
            yield from (_SYNONYMS.get(text, text), _ANGLES.get(delimiter, delimiter))
        elif text.startswith((r"\begin{", r"\end{")):
            yield _environment(text, stream)
        else:
            yield _SYNONYMS.get(text, text)


def _length(stream: Stream) -> str:
    stream.take("*")
    return stream.word()


def skip_dimension(stream: Stream) -> None:
    while (token := stream.visible()) and token.text in "+-.0123456789":
        pass
    if token and token.text.isalpha():
        stream.single()


def _environment(text: str, stream: Stream) -> str:
    command, _, name = text[:-1].partition("{")
    name, arguments = _ENVIRONMENTS.get(name.rstrip("*"), (name, ""))
    if command == r"\begin":
        stream.skip(arguments)
        if name in ("aligned", "array") and (bracket := stream.take("[")):
            inside = stream.single()
            if not (inside and inside.text in "tbc" and stream.take("]")):
                stream.push([bracket, inside] if inside else [bracket])
    return f"{command}{{{name}}}"


def _operator(command: str, stream: Stream, depth: int) -> Iterator[str]:
    """An operator's name must be plain letters to be typeset as one. Any other is shown upright."""
    with_limits = stream.take("*") or command == r"\operatornamewithlimits"
    name = list(_respell(stream.argument(), depth))
    with_limits = stream.take(r"\limits") or with_limits
    stream.take(r"\nolimits")
    letters = [text for text in name if text not in (r"\mathrm", r"\rm", r"\text", "{", "}")]
    if letters and all(text.replace(" ", "").isalnum() or text in (" ", "-", r"\,") for text in letters):
        yield from (r"\operatorname*" if with_limits else r"\operatorname", "{", *letters, "}")
    else:
        yield from ("{" if command == r"\mathop" else r"\mathrm{", *name, "}")


def _text(tokens: Sequence[Token], depth: int) -> Iterator[str]:
    """Words within a formula. The formulas within those words are lifted out of them."""
    stream = Stream(tokens)
    words: list[str] = []
    parts: list[str] = []
    for token in stream:
        text = token.text
        if text in ("$", r"\(", r"\ensuremath"):
            closing = "$" if text == "$" else r"\)"
            inner = stream.argument() if text == r"\ensuremath" else stream.until(closing, token)
            parts += [*_words(words), *_respell(inner, depth)]
            words = []
        elif text in SILENT:
            stream.skip(SILENT[text])
        elif text in REFERENCES or text.startswith(r"\cite"):
            stream.skip("oo")
            words.append(_escape(stream.word()) or " ")
        elif not (text in _TEXT or text in _FONTS or text in "{}"):
            words.append(
                _escape(text) if text in "_^&#" else markers.shown(text) or _SYNONYMS.get(text, text)
            )
    yield from ("{", *parts, *_words(words), "}") if parts else _words(words) or ("{}",)


def _words(words: list[str]) -> list[str]:
    return [r"\text{", *words, "}"] if words else []


def _escape(label: str) -> str:
    return "".join("\\" + c if c in "_&#%" else "" if c in "\\{}^$" else c for c in label)


def is_font(command: str) -> bool:
    return command in _FONTS or command in _TEXT
