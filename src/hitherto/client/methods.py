"""What a caller on another machine may ask for."""

import re

_LOCAL_NAMES = re.compile(
    r"(\w+_)?(files?|paths?|folder|directory|url|location|endpoint|embedder|extractor|reranker|model)"
)
_LOCAL_TYPES = re.compile(r"Path|File|Spec\b|Callable|Progress|\bIO\b")


def stays_local(name: str, annotation: object) -> bool:
    """Whether a parameter may name a file, a model or a function. A server takes none of these."""
    if annotation in (bool, "bool"):
        return False
    return bool(_LOCAL_NAMES.fullmatch(name) or _LOCAL_TYPES.search(str(annotation)))
