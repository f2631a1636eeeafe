"""Pure text handling, shared by every index and query."""
