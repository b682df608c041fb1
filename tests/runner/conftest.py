import pytest


@pytest.fixture(autouse=True)
def always_a_small_budget(small_budget):
    pass
