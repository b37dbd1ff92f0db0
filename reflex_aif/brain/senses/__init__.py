"""Each sense adds rows to the table of errors that perception descends."""
