"""Adds to the resolver's winners: full names, stock codes, roles and the filing record."""
