"""What follows from a scope's rules at one moment, with a proof for each conclusion."""
