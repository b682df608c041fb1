"""The checker: the only source of `certified` and `refuted`."""
