"""Real functions of one variable `x`: their smooth pieces, their ranges and their growth."""
