"""Erasure: of a target that a caller names, and of what a user's own request to forget means."""
