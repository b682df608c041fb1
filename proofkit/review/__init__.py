"""The review of a paper: each step is read, given the facts in its reach, and settled.

`steps` lists them, `facts` says what each may use, and `setting` reads those facts as the step is read.
`routes` tries their instances (`moves`) in floats (`sampling`), and `proving` hands the promising ones to
the checker. `suspicion` looks for a small edit that repairs a false step. Only the reading is believed.
"""
