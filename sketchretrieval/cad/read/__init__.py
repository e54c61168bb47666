"""Files to parts: the table of formats, and a reader for each."""
