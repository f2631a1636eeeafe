"""Scores the memory's stages against a key. Start from `hitherto.evaluation.components`."""
