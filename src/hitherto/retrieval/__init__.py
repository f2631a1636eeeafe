"""Recall: an index of turns in memory, generators that propose passages, and one scorer."""
