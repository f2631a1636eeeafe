"""Reads a question in English as typed plans, from the names and relations that a store has."""
