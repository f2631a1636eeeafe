"""Commands for: Importing and exporting files."""
