"""How turns become facts, as the caller chose at `open`. Nothing is loaded until it is needed."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from hitherto.errors import InvalidInput, shown
from hitherto.memory.claims import Extractor, Utterance

if TYPE_CHECKING:
    from hitherto.memory.stages import Stages
    from hitherto.memory.topics import Topics
    from hitherto.memory.vocabulary import Vocabulary
    from hitherto.retrieval.facts.finding import FactReading
    from hitherto.retrieval.facts.lexicon import Lexicon

ExtractorSpec: TypeAlias = str | Callable[[Utterance], Any] | Literal[False] | None
VocabularySpec: TypeAlias = "str | os.PathLike[str] | Iterable[str | os.PathLike[str]] | Vocabulary | None"

EXTRACTOR_VARIABLE, VOCABULARY_VARIABLE, FORGET_VARIABLE = (
    f"HITHERTO_{name}" for name in ("EXTRACTOR", "VOCABULARY", "FORGET")
)


class Settings:
    def __init__(
        self,
        extractor: ExtractorSpec = None,
        vocabulary: VocabularySpec = None,
        stages: Mapping[str, Callable[..., Any]] | None = None,
        forget: str | None = None,
    ) -> None:
        self._extractor = (os.environ.get(EXTRACTOR_VARIABLE) or "local") if extractor is None else extractor
        self._vocabulary = os.environ.get(VOCABULARY_VARIABLE) or None if vocabulary is None else vocabulary
        self._stages = stages
        self.forget = forget or os.environ.get(FORGET_VARIABLE) or "auto"
        if self.forget not in ("auto", "ask"):
            raise InvalidInput(f'forget must be "auto" or "ask", not {shown(self.forget)}.', "bad_option")
        off = isinstance(self._extractor, str) and self._extractor.lower() in ("none", "off", "false")
        self.extracts = self._extractor is not False and not off
        if (
            stages is not None
            or self._vocabulary is not None
            or (self.extracts and self._extractor != "local")
        ):
            # What the caller gave is checked now, and not after a turn is stored.
            _ = self.stages, self.extractor

    def with_extractor(self, extractor: ExtractorSpec) -> Settings:
        return self if extractor is None else Settings(extractor, self.vocabulary, self._stages, self.forget)

    @property
    def endpoint(self) -> str | None:
        """The language model's BASE_URL#MODEL, if the extractor is one."""
        spec = self._extractor
        return spec if isinstance(spec, str) and spec.lower().startswith(("http://", "https://")) else None

    def words_for(self, relation: str) -> list[str]:
        """The ways to ask for a relation that the vocabulary lists."""
        roles = (role for role in self.vocabulary.roles.values() if role.slot == relation)
        return [*self.vocabulary.slot(relation).asked, *(word for role in roles for word in role.words)]

    @cached_property
    def vocabulary(self) -> Vocabulary:
        from hitherto.memory.vocabulary import Vocabulary, load_vocabulary

        given = self._vocabulary
        if isinstance(given, Vocabulary):
            return given
        paths = [given] if isinstance(given, str | os.PathLike) else given or []
        if not isinstance(paths, list | tuple) or not all(
            isinstance(each, str | os.PathLike) for each in paths
        ):
            raise InvalidInput(
                f"vocabulary must be a file or a list of them, not {shown(given)}.", "bad_vocabulary"
            )
        return load_vocabulary(*paths)

    @cached_property
    def stages(self) -> Stages:
        from hitherto.memory.stages import stages_with

        return stages_with(self._stages)

    @cached_property
    def topics(self) -> Topics:
        from hitherto.memory.topics import Topics

        return Topics(self.vocabulary)

    @cached_property
    def reading(self) -> FactReading:
        from hitherto.retrieval.facts.finding import FactReading

        return FactReading(_lexicon(self.vocabulary), self.stages.decay, self.stages.rank)

    @cached_property
    def extractor(self) -> Extractor | None:
        from hitherto.memory.extractors import extractor_for

        vocabulary = self.vocabulary
        return extractor_for(self._extractor, vocabulary) if self.extracts else None


@lru_cache(maxsize=8)
def _lexicon(vocabulary: Vocabulary) -> Lexicon:
    from hitherto.retrieval.facts.lexicon import Lexicon, SlotWords

    @lru_cache(maxsize=4096)
    def words(name: str) -> SlotWords:
        slot = vocabulary.slot(name)
        return SlotWords(slot.asked, slot.decay, slot.personal, slot.names)

    roles = vocabulary.roles.values()
    return Lexicon(
        {name: words(name) for name in vocabulary.slots if not name.endswith("*")},
        words,
        {role.name: role.slot for role in roles},
        {spelling: role.name for role in roles for spelling in (role.name, *role.words)},
        vocabulary.sentence,
    )
