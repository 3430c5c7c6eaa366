"""The audit trail: a hash chain of runs and documents, and the questions that it answers.

Writing: `recorder`, `purge`. Reading: `current`, `runs`, `documents`, `receipts`, `diff`, `suggestions`.
Hits: `filter_input`, `filters`, `hits`, `omissions`. Files: `export`, `report`. Checking: `verify`, `replay`.
"""
