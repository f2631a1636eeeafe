"""A memory for programs and AI agents that knows when a thing was so and when it learned it."""

from hitherto.api import Memory, open
from hitherto.errors import Error
from hitherto.model.assertion import Assertion
from hitherto.model.instant import Instant

__all__ = ["Assertion", "Error", "Instant", "Memory", "open"]
