"""Tactics for sums and products with symbolic ends, and for induction."""
