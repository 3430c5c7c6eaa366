"""Imports lists of names from CSV and Excel files."""
