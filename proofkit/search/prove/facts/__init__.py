"""One way to use a general statement, be it an axiom, a lemma or a premise.

To show `norm(a + b + c) <= norm(a) + norm(b) + norm(c)`, `scene` notes that the left side needs an upper
bound. The triangle inequality is a `rule` with the trigger `norm(A + B)`, which `patterns` matches at A = a
and B = b + c. `values` finds the size, and `rounds` adds the instance. Its new term `norm(b + c)` is matched
in the next round, and then the goal is a sum of facts.
"""
