"""Proof search. Tactics propose steps, the checker applies each at once, and replays the whole at the end.

`script` is what a tactic works on. `strategy` takes a goal apart, and `comparisons` and `endings` choose the
tactics for what is left. `facts` adds instances of axioms, lemmas and premises, `descent` goes down through
what two sides share, and `estimates` puts bounds into one side. The methods in `sums`, `probability`,
`matrices` and `calculus` work out what no match can find, such as a closed form. Those in `algebra` then show
the inequality between numbers that remains. Nothing here is trusted.
"""

from proofkit.search.prove.search import Search, lemma_proof, prove

__all__ = ["Search", "lemma_proof", "prove"]
