"""Key figures, holders, officers and subsidiaries, as a report states them."""
