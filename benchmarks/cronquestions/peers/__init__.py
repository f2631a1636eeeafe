"""Peers. Each driver runs in its own environment, which has no hitherto; `client` starts it."""
