"""Documents and notes: texts of which a new version supersedes the old one."""
