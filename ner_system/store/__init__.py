"""The database connection and its schema."""
