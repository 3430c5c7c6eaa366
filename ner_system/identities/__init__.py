"""One identity for each company or person across the recorded filings."""
