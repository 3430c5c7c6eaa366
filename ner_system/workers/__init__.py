"""One process pool with time limits, for batch and web."""
