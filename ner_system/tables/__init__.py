"""A table's grid, headers, units and caption, worked out once for figures, roles and facts."""
