"""The operations on conversations."""
