"""Runs the checks of a document, in worker processes that can be stopped."""
