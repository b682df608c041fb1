"""E f(U)f(V) and E f′(U)f′(V) in float64, for whole blocks of centred Gaussian pairs at once.

`general.General` picks, for each pair, the cheapest method whose error bound is met: the Hermite `series`,
the expansion for `piecewise_linear` functions, interpolation `tables`, or direct `quadrature`.
"""
