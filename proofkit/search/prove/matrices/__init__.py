"""Tactics for vectors and matrices of any size."""
