"""Tactics for the elementary functions: their ranges, slopes, limits and integrals."""
