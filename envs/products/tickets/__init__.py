"""A ticket seller, in Python and Flask."""
