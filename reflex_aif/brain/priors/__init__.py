"""Each prior adds rows to the table of errors from which the expected motion is inferred."""
