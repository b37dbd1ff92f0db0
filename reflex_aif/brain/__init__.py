"""The generative model, and the inference that inverts it.

`perception` infers the body's motion and its causes from the `senses`. `expectation` infers the
motion that the `priors` call for. `precision` says how firmly the reflexes are to close the gap.
"""
