"""The store of assertions on any back end: admission, the write clock, reads and schema."""
