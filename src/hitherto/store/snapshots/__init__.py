"""Snapshots: a source's whole content at one date, of which only the difference is written."""
