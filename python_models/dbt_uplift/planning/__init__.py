"""The user's settings, resolved against the data: which column plays which role."""
