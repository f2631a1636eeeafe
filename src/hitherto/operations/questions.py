"""The operations on typed plans."""
