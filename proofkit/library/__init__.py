"""The library: lemmas with proofs, and when to try each lemma and axiom.

It is a folder of ordinary documents, one for each subject. Nothing here is trusted: a proof that uses a lemma
holds the lemma's proof too.
"""

from proofkit.library.entries import Entry, catalogue, entry_named

__all__ = ["Entry", "catalogue", "entry_named"]
