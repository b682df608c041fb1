"""Tactics that use a statement about all values at well-chosen ones."""
