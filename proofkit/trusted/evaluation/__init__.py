"""Exact and ball evaluation of the claim language at a point."""
