"""Questions in plain words: how often `ask` reads them right, and how fast."""
