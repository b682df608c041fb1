"""The search for points: counterexamples, undefined points, and points that meet the premises."""
