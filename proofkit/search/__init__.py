"""Finds certificates and counterexamples by any means. Nothing here is believed."""
