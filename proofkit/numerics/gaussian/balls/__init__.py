"""Rigorous Gaussian expectations, in Arb's balls."""
