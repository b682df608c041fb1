"""Output folders: which files a run writes, and how they replace those of the run before."""
