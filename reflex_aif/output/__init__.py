"""Writing results: a folder or file appears whole, and replaces only what this program wrote."""
