"""Float evaluation of the claim language, for the counterexample search."""
