"""Gaussian expectations by mpmath quadrature. Only the list of pieces is shared with the ball route."""
