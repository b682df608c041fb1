"""What checks written in Python stand on: their formulas, and the comparison of their measurements."""
