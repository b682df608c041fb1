"""Processes that run one task at a time and can be stopped whatever it is doing. They know no mathematics."""
