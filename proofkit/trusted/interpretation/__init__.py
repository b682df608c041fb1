"""The one traversal that gives a term its value, over whatever arithmetic a back end brings."""
