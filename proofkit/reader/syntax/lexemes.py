"""A formula's tokens as the signs that it prints: one spelling for each, and no layout."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Sequence

from proofkit.formats.latex import markers
from proofkit.formats.latex.files import Place
from proofkit.formats.latex.formulas import SILENT, formula, skip_dimension
from proofkit.formats.latex.outline import REFERENCES
from proofkit.formats.latex.tokens import Stream, Token, commands, is_command, spell
from proofkit.language.errors import InputError
from proofkit.reader.syntax import glyphs
from proofkit.reader.syntax.signs import Lexeme, merged, printed
from proofkit.reader.syntax.undefined import LETTER_FOLLOWS, as_letter

MAX_TOKENS = 200_000
MAX_DEPTH = 40
_RUN = re.compile(r"\d+|[A-Za-z]+|\S")
_TERM_LABEL = re.compile(r"\((?:[IV]+|[iv]+|[A-Da-d])\)")
_OVERLAYS = commands("uncover visible onslide alert only pause")  # of beamer
_POINTS = {"pt": 1.0, "mm": 2.8, "cm": 28.5, "em": 10.0, "ex": 4.3, "in": 72.3}
_ROWS = re.compile(r"aligned|alignedat|split|gathered|multlined|align|subarray")
_ENGLISH = re.compile(
    r"(?i)and|or|if|let|for|otherwise|where|by|since|as|with|then|so|hence|thus|when|iff|is|using|all|else|but"
)


def lexemes_of(tokens: Sequence[Token]) -> list[Lexeme]:
    """What cannot be made out becomes a lexeme of the kind BAD."""
    try:
        if len(tokens) > MAX_TOKENS:
            raise InputError(f"more than {MAX_TOKENS:,} tokens")
        return merged(_lex(_in_math_mode(tokens), "", 0))
    except InputError:
        return [Lexeme("BAD", spell(tokens[:200]), tokens[0].place)]


def _in_math_mode(tokens: Sequence[Token]) -> list[Token]:
    r"""Without the braces of `\ensuremath` around a lone command, which may take what follows them."""
    kept: list[Token] = []
    for token in tokens:
        kept.append(token)
        if (
            token.text == "}"
            and [t.text for t in kept[-4:-2]] == [r"\ensuremath", "{"]
            and is_command(kept[-2].text)
        ):
            kept[-4:] = [kept[-2]]
    return kept


def _lex(tokens: Sequence[Token], font: str, depth: int) -> list[Lexeme]:
    if depth > MAX_DEPTH:
        raise InputError("nested too deeply")
    lexer = _Lexer(Stream(tokens), font, depth)
    for token in lexer.stream:
        lexer.read(token)
    return lexer.finished()


class _Lexer:
    def __init__(self, stream: Stream, font: str, depth: int) -> None:
        self.stream, self.font, self.depth = stream, font, depth
        self.out: list[Lexeme] = []
        self._lefts: list[int] = []  # where the contents of each open \left begin

    def finished(self) -> list[Lexeme]:
        self._divide(0)
        return self.out

    def _divide(self, start: int) -> None:
        r"""`a \over b` takes all of its group, of its `\left ... \right` or of its cell."""
        while at := next((k + 1 for k in range(start, len(self.out)) if self.out[k].kind == "INFIX"), 0):
            edges = [k for k in range(start, len(self.out)) if self.out[k].kind in ("ROW", "COLUMN")]
            first = max((k + 1 for k in edges if k < at), default=start)
            end = min((k for k in edges if k >= at), default=len(self.out))
            bar = self.out[at - 1]
            above, below = (_braced(part, bar.place) for part in (self.out[first : at - 1], self.out[at:end]))
            if any(lexeme.kind == "INFIX" for lexeme in below):
                raise InputError("two bars in one group")
            self.out[first:end] = [bar._replace(kind="FRACTION"), *above, *below]

    def add(self, kind: str, text: str, place: Place) -> None:
        self.out.append(Lexeme(kind, text, place))

    def read(self, token: Token) -> None:
        text, place = glyphs.SPELLINGS.get(token.text, token.text), token.place
        if text in glyphs.INVISIBLE:
            return
        if text in glyphs.KINDS:
            self.add(glyphs.KINDS[text], text, place)
        elif text == "{":
            self.out += _lex(self.stream.until("}", token), self.font, self.depth + 1)
        elif text in ("_", "^"):
            self._script(text, place)
        elif is_command(text):
            self._command(text, token)
        else:
            self._characters(text, place)

    def argument(self, font: str) -> list[Lexeme]:
        r"""A group, or one sign with its own arguments, as in `x_\mathrm{max}`."""
        token = self.stream.visible()
        if token is None or self.depth > MAX_DEPTH:
            raise InputError("an argument is missing")
        if token.text in (r"\ensuremath", r"\scriptscriptstyle", r"\scriptstyle"):
            return self.argument(font)
        inner = _Lexer(self.stream, font, self.depth + 1)
        inner.read(token)
        return inner.finished()

    def _characters(self, text: str, place: Place) -> None:
        for run in _RUN.findall(text):
            if run.isascii() and run.isdigit():
                is_unit = run == "1" and self.font in (r"\mathbb", r"\boldsymbol")
                self.add("LETTER" if is_unit else "NUMBER", r"\mathbb{1}" if is_unit else run, place)
            elif len(run) > 1 and (self.font in (r"\mathrm", r"\mathit") or _is_word(run)):
                self._word(run, place)
            elif run.isalpha():
                for letter in map(_greek, run):
                    self._letter(letter, place)
            else:
                self.add("BAD", run, place)

    def _word(self, word: str, place: Place) -> None:
        if _ENGLISH.fullmatch(word):
            self.add("PROSE", word, place)
        else:
            self.add("WORD", rf"\{word}" if rf"\{word}" in glyphs.OPERATORS else rf"\mathrm{{{word}}}", place)

    def _letter(self, letter: str, place: Place) -> None:
        self.add("LETTER", f"{self.font}{{{letter}}}" if self.font not in ("", r"\mathit") else letter, place)

    def _script(self, sign: str, place: Place) -> None:
        inside = self.argument("")
        letters = "".join(lexeme.text for lexeme in inside)
        if (
            inside
            and self.out
            and self.out[-1].kind == "RELATION"
            and self.out[-1].text in glyphs.COMPARISONS
        ):
            self._annotated(self.out.pop(), inside, may_be_another=letters[:1] != "(")
            return
        if all(lexeme.kind == "LETTER" for lexeme in inside) and _is_label(letters):
            inside = [Lexeme("WORD", rf"\mathrm{{{letters}}}", place)]
        if inside and all(lexeme.text == "'" for lexeme in inside):
            self.out += inside
        elif inside:
            self.add("SCRIPT", sign, place)
            self.out += _braced(inside, place)

    def _command(self, text: str, token: Token) -> None:
        stream, place = self.stream, token.place
        if text in glyphs.FONT_SWITCHES:
            self.font = glyphs.FONTS[text]
        elif text in glyphs.FONTS:
            stream.take("*")
            self._in_font(glyphs.FONTS[text], place)
        elif text in glyphs.TEXT:
            stream.take("*")
            self._text(stream.argument(), text, place)
        elif text in glyphs.SIZES or text in (r"\lvert", r"\rvert", r"\lVert", r"\rVert"):
            self._delimiter(text, place)
        elif text in (r"\frac", r"\binom"):
            self.add("FRACTION", text, place)
            self.out += [*_braced(self.argument(self.font), place), *_braced(self.argument(self.font), place)]
        elif text in (r"\over", r"\choose"):
            self.add("INFIX", r"\frac" if text == r"\over" else r"\binom", place)
        elif text == r"\sqrt":
            degree = _lex(stream.optional() or [], "", self.depth + 1)
            self.add("FRACTION", text, place)
            self.out += [*_braced(degree, place), *_braced(self.argument(self.font), place)]
        elif text in glyphs.ACCENTS:
            self._accent(text, place)
        elif text in (r"\overset", r"\stackrel", r"\underset"):
            self._stacked("_" if text == r"\underset" else "^", place)
        elif text in (r"\underbrace", r"\overbrace", r"\underbracket", r"\overbracket"):
            self._braced_term("_" if "under" in text else "^", place)
        elif text.startswith((r"\begin{", r"\end{")):
            self._environment(token)
        else:
            self._rare(text, token)

    def _rare(self, text: str, token: Token) -> None:
        stream, place = self.stream, token.place
        if text == "\\\\":
            self.add("ROW", text, place)
            stream.take("*")
            ahead = [following for following in (stream.next() for _ in range(6)) if following]
            stream.push(ahead)
            if re.match(
                r"\s*\[\s*(?:-?[\d.]+\s*(?:pt|e[mx]|[cm]m|in)|[\d.]*\\(?:jot|\w*skip))", spell(ahead)
            ):
                stream.optional()
        elif text == r"\substack":
            rows = self.argument("")
            self.out += [Lexeme("COMMA", ",", place) if row.kind == "ROW" else row for row in rows]
        elif text in (r"\not", r"\centernot"):
            denied = self.argument("")
            name = "".join(lexeme.text for lexeme in denied)
            self.add("RELATION", {"=": r"\ne", r"\in": r"\notin"}.get(name, rf"\not {name}"), place)
        elif text in (r"\xrightarrow", r"\xleftarrow", r"\xRightarrow"):
            stream.skip("om")
            self.add("RELATION", r"\to", place)
        elif text == r"\xlongequal":
            stream.skip("o")
            note = [Token("{", place), *stream.argument(), Token("}", place)]
            stream.push([*note, Token("=", place)])
            self._stacked("^", place)
        elif text in _OVERLAYS:
            if overlay := stream.take("<"):
                stream.until(">", overlay)
            if text == r"\only":  # it may take the place of what stands beside it
                self._unknown(text, place)
        elif text == LETTER_FOLLOWS:
            self.add("LETTER", as_letter(stream.word()), place)
        elif text in glyphs.FENCES:
            stream.skip("so")
            opening, closing = glyphs.FENCES[text]
            self.add("OPEN", opening, place)
            self.out += self.argument(self.font)
            self.add("CLOSE", closing, place)
        elif not self._note_or_layout(text, token):
            self._unknown(text, place)

    def _note_or_layout(self, text: str, token: Token) -> bool:
        stream, place = self.stream, token.place
        if text in (*REFERENCES, r"\label"):
            stream.take("*")
            for name in stream.word().split(","):
                self.add("LABEL" if text == r"\label" else "REFERENCE", name.strip(), place)
        elif text.startswith(r"\cite"):
            stream.skip("soom")
            self.add("CITATION", "", place)
        elif text in (r"\tag", r"\footnote"):
            stream.take("*")
            self.out += _notes(_lex(stream.argument(), "", self.depth + 1))
        elif text in (r"\hspace", r"\mspace", r"\phantom", r"\hphantom", r"\vphantom"):
            stream.take("*")
            if _is_wide(stream.word()) and text == r"\hspace":
                self.add("GAP", r"\quad", place)
        elif text in (r"\kern", r"\mkern", r"\hskip", r"\mskip"):
            skip_dimension(stream)
        elif text in SILENT:
            stream.skip(SILENT[text])
        elif text == r"\cancelto":  # the term that is struck out follows
            stream.skip("m")
        elif text in (r"\makebox", r"\rlap", r"\llap"):
            stream.skip("oo")
        else:
            return False
        return True

    def _unknown(self, command: str, place: Place) -> None:
        """A command with no definition. Its arguments are whatever groups follow it."""
        if markers.opens(command) and (alike := self._alike_branches()) is not None:
            self.out += alike
            return
        if markers.shown(command):
            self.add("BAD", r"\text{an undecided condition}", place)
            return
        if command[1:] in glyphs.BARE_WORDS:
            self._word(command[1:], place)
            return
        inner = [Lexeme("WORD", command, place)]
        while opening := self.stream.take("{"):
            inner += _braced(_lex(self.stream.until("}", opening), "", self.depth + 1), place)
        self.out.append(Lexeme("BLOB", printed(inner), place, tuple(inner)))

    def _alike_branches(self) -> list[Lexeme] | None:
        """What an undecided condition prints, if its branches differ in layout alone."""
        taken: list[Token] = []
        for token in self.stream:
            taken.append(token)
            if token.text == markers.END or markers.opens(token.text):
                break
        if taken and taken[-1].text == markers.END:
            shown = (token for token in taken[:-1] if token.text != markers.NOTHING)
            branches: list[list[Token]] = [[]]
            for token in shown:
                if token.text == markers.OR:
                    branches.append([])
                else:
                    branches[-1].append(token)
            first, *others = (_lex(branch, self.font, self.depth + 1) for branch in branches)
            if all([x[:2] for x in other] == [x[:2] for x in first] for other in others):
                return first
        self.stream.push(taken)
        return None

    def _in_font(self, font: str, place: Place) -> None:
        inside = self.argument(font)
        if _TERM_LABEL.fullmatch(label := re.sub(r"\\mathrm|[{}]", "", "".join(x.text for x in inside))):
            self.add("LETTER", rf"\mathrm{{{label}}}", place)
        elif len(inside) > 1 and font == r"\mathrm" and _is_one_name(inside):
            self._word(re.sub(r"\\mathrm|\W|_", "", "".join(lexeme.text for lexeme in inside)), place)
        else:
            self.out += [_greek_in_font(lexeme, font, at, inside) for at, lexeme in enumerate(inside)]

    def _text(self, tokens: list[Token], command: str, place: Place) -> None:
        plain = re.sub(r"\\[a-z]+ ?|[{}\\]", "", spell(tokens))
        is_name = re.fullmatch(r"-?[A-Za-z][\w-]*", plain.strip()) and not any(
            token.text in (*REFERENCES, r"\ensuremath") or token.text.startswith(r"\cite") for token in tokens
        )
        if _TERM_LABEL.fullmatch(plain.strip()):
            self.add("LETTER", rf"\mathrm{{{plain.strip()}}}", place)
        elif is_name and len(plain.strip()) == 1:
            font = r"\boldsymbol" if command == r"\textbf" else r"\mathrm"
            self.add("LETTER", f"{font}{{{plain.strip()}}}", place)
        elif is_name:
            self._word(re.sub(r"[\W_]", "", plain), place)
        else:
            self._prose(Stream(tokens), place)

    def _prose(self, stream: Stream, place: Place) -> None:
        words = ""
        for token in stream:
            if token.text in ("$", r"\(", r"\ensuremath"):
                if words.strip():
                    self.add("PROSE", words.strip(), place)
                closing = "$" if token.text == "$" else r"\)"
                math = stream.argument() if token.text == r"\ensuremath" else stream.until(closing, token)
                self.out += _lex(math, "", self.depth + 1)
                words = ""
            elif is_command(token.text):
                noted = _Lexer(stream, "", self.depth)
                noted._note_or_layout(token.text, token)
                self.out += _notes(noted.out)
            elif token.text not in "{}_^&#":
                words += token.text
        if words.strip():
            self.add("PROSE", words.strip(), place)

    def _delimiter(self, command: str, place: Place) -> None:
        """A size tells on which side a bar stands. Authors mistype `\\lVert`, so that is only a bar."""
        if command not in glyphs.SIZES:
            self.add("BAR", r"\|" if "V" in command else "|", place)
            return
        if command == r"\right" and self._lefts:
            self._divide(self._lefts.pop())
        shown = self.stream.word()
        shown = {"<": r"\langle", ">": r"\rangle"}.get(shown, glyphs.SPELLINGS.get(shown, shown))
        shown = (
            "|" if shown in (r"\lvert", r"\rvert") else r"\|" if shown in (r"\lVert", r"\rVert") else shown
        )
        if shown in ("|", r"\|") and (command == r"\middle" or command.endswith("gm")):
            self.add("COMMA", r"\mid" if shown == "|" else shown, place)
        elif shown == "." and command == r"\right" and _is_a_braced_array(self.out[-2:]):
            mark, *rows = self.out[-1].inner
            text = rf"\left\{{{self.out[-1].text}\right."
            self.out[-2:] = [Lexeme("BLOB", text, mark.place, (mark._replace(text="cases"), *rows))]
        elif shown != ".":
            self.add(glyphs.KINDS.get(shown, "BAD"), shown, place)
        if command == r"\left":
            self._lefts.append(len(self.out))

    def _accent(self, accent: str, place: Place) -> None:
        inside = self.argument(self.font)
        if [lexeme.text for lexeme in inside] in (["0"], ["1"]) and accent == r"\vec":
            self.out += inside if inside[0].text == "0" else [Lexeme("LETTER", r"\mathbb{1}", place)]
        elif inside and inside[0].kind in ("LETTER", "WORD") and _only_scripts(inside[1:]):
            self.out += [inside[0]._replace(kind="LETTER", text=f"{accent}{{{inside[0].text}}}"), *inside[1:]]
        else:
            inner = (Lexeme("MARK", accent, place), *_braced(inside, place))
            self.out.append(Lexeme("BLOB", printed(inner), place, inner))

    def _braced_term(self, script: str, place: Place) -> None:
        """A label under a brace names the term, or says something of it. That is noted as a relation."""
        term = self.argument(self.font)
        label = self.argument("") if self.stream.take(script) else []
        self.out += term
        if label and label[0].kind != "PROSE":
            sign = [] if label[0].kind in ("RELATION", "COMMA") else [Lexeme("RELATION", "=:", place)]
            self.out.append(Lexeme("BRACE", "", place, tuple(merged([*term, *sign, *label]))))

    def _stacked(self, script: str, place: Place) -> None:
        note, base = self.argument(""), self.argument(self.font)
        if not (len(base) == 1 and base[0].kind in ("RELATION", "LOGIC")):
            self.out += [*base, Lexeme("SCRIPT", script, place), *_braced(note, place)] if note else base
            return
        self._annotated(base[0], note)

    def _annotated(self, sign: Lexeme, note: Sequence[Lexeme], may_be_another: bool = False) -> None:
        """A note on a sign gives a reason, unless it makes another relation, as in `=_d`."""
        said = re.sub(r"\\math[a-z]+|[{}. ]", "", printed(note).replace(r"\text", ""))
        if sign.text == "=" and said.lower() in ("def", r"\delta", r"\triangle", r"\bigtriangleup"):
            sign = sign._replace(text=":=")
        elif may_be_another or said in ("?", "!", "d", "D", "L", "law", "dist", "iid", "c", "+"):
            # A question, a demand, or a relation between laws.
            sign = (
                sign
                if sign.text == r"\sim"
                else sign._replace(text=rf"\overset{{{printed(note)}}}{{{sign.text}}}")
            )
        self.out += [sign, *_notes(note)]

    def _environment(self, token: Token) -> None:
        command, _, name = token.text[:-1].partition("{")
        alone = name == "array" and not self.out and self.depth == 0
        if command == r"\end" or _ROWS.fullmatch(name.rstrip("*")) or alone:
            if command == r"\begin" and name in ("array", "alignedat", "subarray"):
                self.stream.skip("om")
            return
        tokens, open_ones = [token], 1
        for inner in self.stream:
            tokens.append(inner)
            open_ones += (inner.text == token.text) - (inner.text == rf"\end{{{name}}}")
            if not open_ones:
                break
        cells = Stream(tokens[1:-1])
        cells.skip("om" if name == "array" else "")
        inside = _lex(list(cells), "", self.depth + 1)
        shown = [each for each in tokens if each.text != LETTER_FOLLOWS]
        self.out.append(
            Lexeme("BLOB", formula(shown), token.place, (Lexeme("MARK", name, token.place), *inside))
        )


def _is_a_braced_array(lexemes: Sequence[Lexeme]) -> bool:
    starts = [(lexeme.inner or (lexeme,))[0].text for lexeme in lexemes]
    return starts in ([r"\{", "array"], [r"\{", "matrix"])


def _is_wide(length: str) -> bool:
    """Whether a space parts two formulas. A narrow one only adjusts a product."""
    found = re.fullmatch(r"(-?\d*\.?\d+) ?(pt|mm|cm|em|ex|in)", length)
    return float(found[1]) * _POINTS[found[2]] >= 7 if found else not length.startswith("-")


def _braced(inside: Sequence[Lexeme], place: Place) -> list[Lexeme]:
    return [Lexeme("BEGIN", "{", place), *inside, Lexeme("END", "}", place)]


def _notes(lexemes: Iterable[Lexeme]) -> list[Lexeme]:
    return [lexeme for lexeme in lexemes if lexeme.kind in ("REFERENCE", "CITATION")]


def _is_word(run: str) -> bool:
    return run in glyphs.SHORT_WORDS or (len(run) > 3 and bool(re.search("[aeiou]", run[1:])))


def _is_label(letters: str) -> bool:
    """In a script, `opt` is a word, and `ijk` or `sah` is three indices."""
    indices = set("ijklmnpqrstXYZUVW" + "abch" * (len(letters) == 3))
    return letters == "op" or (letters.isalpha() and len(letters) > 2 and not set(letters) <= indices)


def _is_one_name(lexemes: Sequence[Lexeme]) -> bool:
    return all(x.kind in ("WORD", "LETTER") or x.text in ("-", r"\_") for x in lexemes) and (
        lexemes[0].kind == "WORD" and not any(x.text in glyphs.GREEK for x in lexemes)
    )


def _only_scripts(lexemes: Sequence[Lexeme]) -> bool:
    depth = 0
    for at, lexeme in enumerate(lexemes):
        if depth == 0 and lexeme.kind not in ("SCRIPT", "BEGIN", "SUFFIX"):
            return False
        if depth == 0 and lexeme.text == "^" and lexemes[at + 2].kind != "LETTER":
            return False  # the mean of a square is not the square of a mean
        depth += (lexeme.kind == "BEGIN") - (lexeme.kind == "END")
    return True


def _greek(letter: str) -> str:
    found = re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (\w+)", unicodedata.name(letter, ""))
    name = found[2].lower().replace("lamda", "lambda") if found else ""
    return letter if not found else "\\" + (name if found[1] == "SMALL" else name.capitalize())


def _greek_in_font(lexeme: Lexeme, font: str, at: int, inside: Sequence[Lexeme]) -> Lexeme:
    depth = sum((other.kind == "BEGIN") - (other.kind == "END") for other in inside[:at])
    styled = lexeme.text in glyphs.GREEK and font == r"\boldsymbol" and depth == 0
    return lexeme._replace(text=f"{font}{{{lexeme.text}}}") if styled else lexeme
