"""Planning the flat tables that `models/events/` builds from raw events."""
