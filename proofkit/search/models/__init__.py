"""The search among small finite models, for claims about sets, maps, laws, families and filtrations.

`model` draws one, on a probability space that `world` lays out, and `repair` moves its numbers onto
the premises. `seeker` does so many times, and has each failure confirmed. Nothing here is trusted.
"""
