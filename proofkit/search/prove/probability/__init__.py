"""Tactics for expectations and other averages."""
