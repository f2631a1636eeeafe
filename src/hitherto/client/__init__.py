"""Both ends of the Python client's talk with a server: what may be called, and how values travel."""
