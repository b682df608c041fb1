"""The commands that define macros, environments and kinds of theorem."""

from __future__ import annotations

import re
from collections.abc import Callable

from proofkit.formats.latex.expander import Expander, Meaning
from proofkit.formats.latex.macros import (
    REQUIRED,
    Macro,
    Parameter,
    latex_parameters,
    tex_parameters,
    texts_of,
    xargs_parameters,
    xparse_parameters,
)
from proofkit.formats.latex.tokens import Token, commands, is_command, join, key_values, spell

PRELUDE = r"""
\def\@empty{}\def\empty{}\def\xspace{}\def\protect{}\def\makeatletter{}\def\makeatother{}
\def\@gobble#1{}\def\@firstofone#1{#1}\def\@firstoftwo#1#2{#1}\def\@secondoftwo#1#2{#2}
\def\@namedef#1{\expandafter\def\csname#1\endcsname}\def\@nameuse#1{\csname#1\endcsname}
\def\csdef#1{\expandafter\def\csname#1\endcsname}\def\csuse#1{\csname#1\endcsname}
\def\texorpdfstring#1#2{#1}\def\mathchoice#1#2#3#4{#2}\def\AtBeginDocument#1{#1}
\def\mathpalette#1#2{#1\textstyle{#2}}\def\m@th{}\def\string#1{}\def\typeout#1{}
\def\ClassWarning#1#2{}\def\PackageWarning#1#2{}\def\ClassError#1#2#3{}\def\PackageError#1#2#3{}
\def\symbf{\boldsymbol}\def\symbfit{\boldsymbol}\def\symbfup{\mathbf}\def\symup{\mathrm}\def\symit{\mathit}
\def\symbb{\mathbb}\def\symcal{\mathcal}\def\symscr{\mathscr}\def\symfrak{\mathfrak}\def\symsf{\mathsf}
\def\newtheoremstyle#1#2#3#4#5#6#7#8#9{}\def\LetLtxMacro#1#2{\let#1#2}\def\NewCommandCopy#1#2{\let#1#2}
"""
# What these mean to the reader stays, however a paper or its class prints them.
_FIXED = commands(
    """begin end par [ ] ( ) item title maketitle footnote label ref cref Cref autoref eqref cite citep
    citet tag qed chapter section subsection subsubsection paragraph emph text left right rm bf it sf tt
    cal"""
) | {"\\\\"}
_FIXED_ENVIRONMENTS = re.compile(r"document|proof|restatable|itemize|enumerate|(equation|align|gather)\*?")


def _define(expander: Expander, name: str, meaning: Meaning, everywhere: bool = False) -> None:
    if not name or not is_command(name) or name in _FIXED or name in COMMANDS:
        return
    # A logician's \proves is a symbol. A blueprint's takes a label, or prints nothing.
    if name in (r"\uses", r"\proves") and (
        isinstance(meaning, str) or meaning.parameters or not meaning.body
    ):
        return
    # In braces or in a result, a change to how a counter prints is mostly for one restatement.
    is_lasting = not any(group.name[0] in "{\\" or expander.is_result(group) for group in expander.groups)
    if name.startswith(r"\the") and isinstance(meaning, Macro) and (is_lasting or "inner" in name):
        expander.number_formats.append((len(expander.output), name[4:], meaning.body))
    expander.define(name, meaning, everywhere)


def _defined_name(expander: Expander) -> str:
    expander.stream.take("*")
    return expander.stream.word()


def _new_command(expander: Expander, command: Token) -> None:
    name = _defined_name(expander)
    read_parameters = xargs_parameters if command.text.endswith("x") else latex_parameters
    macro = Macro(read_parameters(expander.stream), texts_of(expander.stream.argument()))
    if not command.text.startswith(r"\provide") or name not in expander.meanings:
        _define(expander, name, macro)


def _def(expander: Expander, command: Token) -> None:
    name = expander.stream.visible()
    parameters = tex_parameters(expander.stream)
    body = expander.stream.argument()
    if command.text in (r"\edef", r"\xdef"):
        body = expander.expanded(body)
    if name:
        _define(expander, name.text, Macro(parameters, texts_of(body)), command.text in (r"\gdef", r"\xdef"))


def _let(expander: Expander, command: Token) -> None:
    name = expander.stream.visible()
    expander.stream.take("=")
    value = expander.stream.visible()
    if name is None or value is None or value.text in ("{", "}"):
        return
    if is_command(value.text):
        meaning = expander.meanings.get(value.text, value.text)
        _define(expander, name.text, meaning)
    else:
        _define(expander, name.text, Macro((), (value.text,)))


def _document_command(expander: Expander, command: Token) -> None:
    name = _defined_name(expander)
    parameters = xparse_parameters(expander.stream.argument())
    body = texts_of(expander.stream.argument())
    if parameters is not None:
        _define(expander, name, Macro(parameters, body))


def _math_operator(expander: Expander, command: Token) -> None:
    star = ("*",) if expander.stream.take("*") else ()
    name = expander.stream.word()
    body = (r"\operatorname", *star, "{", *texts_of(expander.stream.argument()), "}")
    _define(expander, name, Macro((), body))


def _paired_delimiter(expander: Expander, command: Token) -> None:
    """The star and the size are read as two hidden arguments; the delimiters always stretch."""
    stream = expander.stream
    name = stream.word()
    extended = command.text != r"\DeclarePairedDelimiter"
    surrounded = command.text.endswith("XPP")
    parameters = latex_parameters(stream) if extended else (REQUIRED,)
    before = texts_of(stream.argument()) if surrounded else ()
    left, right = (texts_of(stream.argument()) or (".",) for _ in range(2))
    after = texts_of(stream.argument()) if surrounded else ()
    inside = texts_of(stream.argument()) if extended else ("#", "1")
    inside = tuple(r"\middle" if text == r"\delimsize" else text for text in inside)
    inner = f"{name}@paired"
    _define(
        expander, inner, Macro(parameters, (*before, r"\left", *left, *inside, r"\right", *right, *after))
    )
    _define(expander, name, Macro((Parameter("flag", ("*",)), Parameter("optional")), (inner,)))


def _new_environment(expander: Expander, command: Token) -> None:
    stream = expander.stream
    name = _defined_name(expander)
    parameters = (
        xparse_parameters(stream.argument()) if "Document" in command.text else latex_parameters(stream)
    )
    opening, closing = texts_of(stream.argument()), texts_of(stream.argument())
    if {r"\comment", r"\verbatim"} & set(opening):
        expander.hidden.add(name)
    elif parameters is not None:
        expander.environments[name] = Macro(parameters, opening), Macro((), closing)


def _collecting_environment(expander: Expander, command: Token) -> None:
    r"""The environ package puts the contents wherever the definition says `\BODY`."""
    name, parameters = expander.word(), latex_parameters(expander.stream)
    texts = texts_of(expander.stream.argument())
    if r"\BODY" not in texts:
        expander.hidden.add(name)
        return
    at = texts.index(r"\BODY")
    if texts[:at].count("{") == texts[:at].count("}"):
        expander.hidden.discard(name)
        expander.environments[name] = Macro(parameters, texts[:at]), Macro((), texts[at + 1 :])


def environment(expander: Expander, name: str) -> tuple[Macro, Macro] | None:
    r"""What `\begin` and `\end` of an author's environment stand for. None if it is to be kept as it is."""
    opening, closing = expander.environments.get(name) or map(
        expander.meanings.get, (rf"\{name}", rf"\end{name}")
    )
    if not (isinstance(opening, Macro) and isinstance(closing, Macro)):
        return None
    if name in expander.theorems or _FIXED_ENVIRONMENTS.fullmatch(name):
        return None
    source = join(opening.body)
    if re.search(r"\bProof\b|\\proofname", source) and not re.search(r"\\begin\{\w*proof", source):
        # A proof environment made by hand becomes an ordinary one, with its arguments in the title.
        arguments = [text for k in range(len(opening.parameters)) for text in (" ", "#", str(k + 1))]
        title = ("[", "{", "Proof of", *arguments, "}", "]") if arguments else ()
        return Macro(opening.parameters, (*_edge(r"\begin", "proof"), *title)), Macro(
            (), _edge(r"\end", "proof")
        )
    return None if opening.internals or closing.internals else (opening, closing)


def _edge(command: str, name: str) -> tuple[str, ...]:
    return command, "{", name, "}"


def _boxed_theorem(expander: Expander, command: Token) -> None:
    r"""tcolorbox's theorems take their title and the end of their label as arguments."""
    expander.stream.optional()
    name, printed, _, prefix = (expander.stream.word() for _ in range(4))
    inner = f"{name} box"
    expander.theorems[inner] = printed or name.capitalize()
    label = (r"\ifblank", "{", "#", "3", "}", "{", "}", "{", r"\label", "{", f"{prefix}:", "#", "3", "}", "}")
    opening = (*_edge(r"\begin", inner), "[", "{", "#", "2", "}", "]", *label)
    parameters = (Parameter("optional"), REQUIRED, REQUIRED)
    expander.environments[name] = Macro(parameters, opening), Macro((), _edge(r"\end", inner))


def _new_theorem(expander: Expander, command: Token) -> None:
    stream = expander.stream
    is_numbered = not stream.take("*")
    stream.optional()
    name = expander.word()
    shared = spell(stream.optional() or []).strip()
    expander.hidden.discard(name)
    expander.theorems[name] = re.sub(r"\\\w+|[{}]", "", expander.word()).strip() or name.capitalize()
    parent = spell(stream.optional() or []).strip()
    expander.theorem_counters[name] = (shared or name) * is_numbered, parent


def _declare_theorem(expander: Expander, command: Token) -> None:
    before = expander.stream.optional() or []
    names = expander.word()
    options = key_values(before) | key_values(expander.stream.optional() or [])

    def option(*keys: str) -> str:
        return next((spell(options[key]).strip("{} ") for key in keys if key in options), "")

    printed = option("name", "title", "heading")
    for name in map(str.strip, names.split(",")):
        expander.theorems[name] = printed or name.capitalize()
        counter = option("sibling", "numberlike", "sharenumber") or name
        parent = option("parent", "numberwithin", "within")
        expander.theorem_counters[name] = counter * (option("numbered") != "no"), parent


def _hidden_environment(expander: Expander, command: Token) -> None:
    name = expander.word()
    if command.text in (r"\includecomment", r"\includeversion"):
        expander.hidden.discard(name)
        expander.environments[name] = Macro((), ()), Macro((), ())
        return
    expander.hidden.add(name)
    if command.text == r"\lstnewenvironment":
        expander.stream.skip("oomm")


def _named(
    handler: Callable[[Expander, Token], None], names: str
) -> dict[str, Callable[[Expander, Token], None]]:
    return dict.fromkeys(commands(names), handler)


COMMANDS = {
    **_named(_new_command, "newcommand renewcommand providecommand DeclareRobustCommand newrobustcmd"),
    **_named(_new_command, "newcommandx renewcommandx providecommandx"),
    **_named(_def, "def gdef edef xdef"),
    **_named(_let, "let"),
    **_named(_document_command, "NewDocumentCommand RenewDocumentCommand"),
    **_named(_document_command, "DeclareDocumentCommand ProvideDocumentCommand"),
    **_named(_math_operator, "DeclareMathOperator"),
    **_named(_paired_delimiter, "DeclarePairedDelimiter DeclarePairedDelimiterX DeclarePairedDelimiterXPP"),
    **_named(_new_environment, "newenvironment renewenvironment"),
    **_named(_new_environment, "NewDocumentEnvironment RenewDocumentEnvironment DeclareDocumentEnvironment"),
    **_named(
        _new_theorem, "newtheorem spnewtheorem newmdtheoremenv newshadetheorem newsiamthm newsiamremark"
    ),
    **_named(_collecting_environment, "NewEnviron RenewEnviron"),
    **_named(_boxed_theorem, "newtcbtheorem"),
    **_named(_declare_theorem, "declaretheorem"),
    **_named(_hidden_environment, "excludecomment excludeversion includecomment includeversion"),
    **_named(_hidden_environment, "lstnewenvironment DefineVerbatimEnvironment"),
}
