"""Each account's archive of filings.

An upload waits on disk until a batch has recorded it in the audit trail, and is then deleted. So the trail
holds the only copy of the text, and the archive is an index of the records that each account owns.
"""
