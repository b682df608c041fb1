"""A paper's words as HTML, with its references as links."""

from __future__ import annotations

import re
from collections.abc import Mapping

from markupsafe import Markup, escape

from proofkit.model.printed import Display, Math, Reference, Words
from proofkit.report.typeset import formula

_LONG_SIDE = 26  # signs; a longer left side gets a line of its own


def words_html(words: Words, anchors: Mapping[str, str] = {}) -> Markup:
    """A reference to what the page does not hold stays a plain number."""

    def piece(word: str | Math | Reference) -> Markup:
        if isinstance(word, Math):
            return formula(word.latex)
        if isinstance(word, Reference) and word.label in anchors:
            return Markup('<a href="#{}">{}</a>').format(anchors[word.label], word.text)
        return escape(word if isinstance(word, str) else word.text)

    return Markup("").join(map(piece, words))


def words_text(words: Words) -> str:
    return "".join(
        word if isinstance(word, str) else word.text if isinstance(word, Reference) else _signs(word.latex)
        for word in words
    ).strip()


def is_stacked(display: Display) -> bool:
    return any(row.right and len(_signs(row.left)) > _LONG_SIDE for row in display.rows)


def _signs(latex: str) -> str:
    return Markup(re.sub(r"<[^>]*>", "", formula(latex))).unescape()
