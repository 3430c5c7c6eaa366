"""The audit trail: a hash chain of runs and documents, and the questions that it answers.

Writing: `recorder`, `purge`. Reading: `runs`, `hits`, `documents`, `diff`, `suggestions`.
Files: `export`, `report`. Checking: `verify`, `replay`.
"""
