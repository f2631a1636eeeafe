"""Mutation testing of the model and of admission. docs/testing.md has the method."""
