"""Plans to answers. Nothing here knows a store: it asks through `reads.Reads`."""
