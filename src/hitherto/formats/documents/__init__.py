"""Documents from folders and from the history of a Git repository."""
