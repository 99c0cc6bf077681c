"""Each family of the library as functions on stacks, which all of the public modules share.

A matrix that fails gets a code in `info` and NaN for its results. What to raise is left to the caller.
"""
