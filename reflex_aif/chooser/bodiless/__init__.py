"""Runs of the chooser with no arm, as `reflex-aif bandit` makes them."""
