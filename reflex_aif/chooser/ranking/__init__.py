"""Which target is best, and what an outcome would tell of that: integrals over Beta beliefs."""
