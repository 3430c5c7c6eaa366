"""Short names and repeated names, proposed to the resolver."""
