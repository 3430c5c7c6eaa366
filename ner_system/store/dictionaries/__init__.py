"""The dictionaries in the database. `api` has the calls; start-up imports only `snapshot`."""
