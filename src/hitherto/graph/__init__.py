"""Neighbours, paths, differences, communities and rules."""
