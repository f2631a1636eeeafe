"""The SQLite back end: one file, or memory."""
