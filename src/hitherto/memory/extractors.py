"""Extractors as callers name them: the local one, an endpoint, or a function of their own."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

from hitherto.errors import InvalidInput, shown
from hitherto.memory.claims import Claim, Extraction, Extractor, Refusal, Utterance
from hitherto.memory.extract import Checker, EndpointExtractor, LocalExtractor
from hitherto.memory.vocabulary import Vocabulary
from hitherto.providers.failure import ModelError

# Both are slow to build and keep no state, so the stores of a process share them.
_local = lru_cache(maxsize=8)(LocalExtractor)
checker = lru_cache(maxsize=8)(Checker)


def extractor_for(spec: object, vocabulary: Vocabulary) -> Extractor:
    if spec in ("local", "default", True):
        return _local(vocabulary)
    if isinstance(spec, str) and spec.lower().startswith(("http://", "https://")):
        return EndpointExtractor(spec, vocabulary)
    if not callable(spec):
        raise InvalidInput(
            f'Can\'t use {shown(spec)} as an extractor. Give "local", BASE_URL#MODEL, a function, or False.',
            "bad_extractor",
        )
    return partial(_checked, spec, vocabulary)


def _checked(function: Callable[[Utterance], Any], vocabulary: Vocabulary, turn: Utterance) -> Extraction:
    """A caller's function may return an `Extraction`, or a list of claims as maps."""
    found = function(turn)
    if isinstance(found, Iterable) and not isinstance(found, str | bytes | dict):
        return checker(vocabulary)(turn, found)
    if not isinstance(found, Extraction):
        raise ModelError(f"The extractor must return a list of claims, not {shown(found)}.", "bad_reply")
    outside = [
        Refusal(index, "bad_claim", f"Claim {index + 1}: its span is not within the turn.")
        for index, claim in enumerate(found.claims)
        if not _cites(claim, turn)
    ]
    kept = tuple(claim for claim in found.claims if _cites(claim, turn))
    return replace(found, claims=kept, refused=(*found.refused, *outside))


def _cites(claim: Claim, turn: Utterance) -> bool:
    return 0 <= claim.span[0] < claim.span[1] <= len(turn.text)
