"""Random sequences of the checker's rules, whose accepted conclusions the oracle judges."""
