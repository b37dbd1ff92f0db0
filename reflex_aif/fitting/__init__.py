"""Fitting models to what each participant in a table did."""
