"""Commands for: Answering typed plans."""
