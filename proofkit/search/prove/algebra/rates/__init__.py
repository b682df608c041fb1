"""Rates of first-order methods, where the weight of each fact depends on the parameters.

For an L-smooth, mu-strongly convex f, exact line search gives

    f(y) - f(s) <= ((L - mu)/(L + mu))**2 * (f(x) - f(s))

The gap and the facts are linear in function values and inner products (`forms`). At a few sample parameters,
a semidefinite program tells which facts are needed and roughly with what weights (`numeric`). Those numbers
then choose among equations that fix the weights as formulas (`weights`). What is left of the gap is written
as squares, and the sign of each coefficient becomes a goal about the parameters alone (`proof`).
"""
