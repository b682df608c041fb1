"""The operators that all papers share, in files by subject. `dispatch` chooses the rule for each."""
