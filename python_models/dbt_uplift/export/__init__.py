"""A stored model as one `select`, which scores clients in a warehouse with no Python."""
