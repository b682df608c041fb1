"""Gaussian expectations, float evaluation and statistical tests."""
