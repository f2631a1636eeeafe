"""Commands for: Remembering and recalling conversations."""
