"""One company, institution or person across the recorded filings. Start with `directory.Directory`.

Only what each filing says is stored (`reading`, `index`). Names are linked when they are asked for
(`neighbourhood`, `linking`), from the filings that the asker may see.
"""
