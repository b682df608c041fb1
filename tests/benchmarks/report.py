"""How much of some papers typesets: `python tests/benchmarks/report.py papers.jsonl`.

Each line of that file has a paper's `name`, and its `entry` within `sources/NAME` beside the file.
"""

import json
import re
import sys
from pathlib import Path

from proofkit.formats.latex.manuscript import read_manuscript
from proofkit.model.printed import DisplayRow, Math, Paragraph
from proofkit.report.typeset import typesets
from proofkit.review.passages import passages


def formulas_of(part: Paragraph | DisplayRow) -> list[list[str]]:
    if isinstance(part, DisplayRow):
        return [[cell for cell in (part.left, part.right) if cell]]
    return [[word.latex] for word in part.words if isinstance(word, Math)]


if __name__ == "__main__":
    listing, typeset, commands = Path(sys.argv[1]), [], 0
    for paper in map(json.loads, listing.read_text().splitlines()):
        root = listing.parent / "sources" / paper["name"]
        for passage in passages(read_manuscript(root / paper["entry"], root), {}):
            for part in passage.parts:
                typeset += [all(map(typesets, each)) for each in formulas_of(part) if passage.kind == "proof"]
                words = (word for word in getattr(part, "words", ()) if isinstance(word, str))
                commands += sum(len(re.findall(r"\\[A-Za-z]", word)) for word in words)
    print(f"{typeset.count(False):,} of {len(typeset):,} formulas and rows in proofs fail to typeset")
    print(f"{commands:,} raw commands in the words")
