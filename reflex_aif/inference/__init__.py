"""Gaussian beliefs, and the table of prediction errors that updates them. It knows of no arms."""
