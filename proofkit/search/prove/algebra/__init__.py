"""Tactics that treat every term as an unknown number, and reason about polynomials in those."""
