"""What both searches for a counterexample share: the trial of one point, and the record of all."""
