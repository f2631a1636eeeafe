"""A user's own request to forget: keeping it, finding what it means, and erasing that."""
