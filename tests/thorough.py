"""Splitting a long list of inputs between the default run and `pytest -m thorough`."""

import pytest


def sampled(inputs, one_in):
    marks = ([pytest.mark.thorough] if place % one_in else [] for place in range(len(inputs)))
    return [pytest.param(given, marks=own) for given, own in zip(inputs, marks, strict=True)]
