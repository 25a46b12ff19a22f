"""The files that a run leaves for people: the report, a copy for BI tools, and the list to send."""
