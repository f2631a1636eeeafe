"""Stage one: which claims a turn makes. Three ways lead to the one claim type.

LocalExtractor(vocabulary)(turn)            by a grammar, with no model
EndpointExtractor(spec, vocabulary)(turn)   by a language model
Checker(vocabulary)(turn, maps)             from the caller
"""

from hitherto.memory.extract.checks import Checker
from hitherto.memory.extract.endpoint import EndpointExtractor
from hitherto.memory.extract.local import LocalExtractor

__all__ = ["Checker", "EndpointExtractor", "LocalExtractor"]
