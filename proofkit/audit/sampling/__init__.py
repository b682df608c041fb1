"""Reads a formal statement in floats at one example, for what no exact evaluation can reach.

Quantifiers are sampled, random variables are drawn, and limits are followed through growing sizes. What is
seen here is evidence, and never a proof or a refutation.
"""
