"""Adapters for other frameworks. Each is a module of its own, and uses only the public calls."""
