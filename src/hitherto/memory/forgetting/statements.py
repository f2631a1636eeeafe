"""What an erasure does to the statements that it does not remove."""

from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import replace

from hitherto.memory.claims import Mention
from hitherto.memory.forgetting.masking import struck_writer
from hitherto.memory.statement import Anchored, Deduped, Resolved, Ruling, Statement
from hitherto.model.fact import USER
from hitherto.text.mentions import Mentions


def outlasting(statement: Statement, gone: Container[str]) -> Statement:
    """It stays ended, though what ended it is gone."""
    return (
        replace(statement, ends_by=statement.ruling.ends) if statement.ruling.ended_by in gone else statement
    )


def struck(statement: Statement, mentions: Mentions, new_session: Callable[[str], str]) -> Statement:
    """Without the names in the words around its value."""

    def mention(each: Mention) -> Mention:
        words, name = mentions.struck(each.words), mentions.struck(each.name)
        return replace(each, words=words, name=name, owner=each.owner and mention(each.owner))

    claim, resolved = statement.claim, statement.resolved
    when = tuple(replace(each, words=mentions.struck(each.words)) for each in claim.when)
    return replace(
        statement,
        claim=replace(claim, subject=mention(claim.subject), detail=mentions.struck(claim.detail), when=when),
        resolved=resolved._replace(
            links=tuple(link for link in resolved.links if not mentions.are_in(*link))
        ),
        session=new_session(statement.session),
        by=struck_writer(statement.by, mentions),
        speaker=statement.speaker
        if statement.speaker == statement.role
        else mentions.struck(statement.speaker),
    )


def undecided(statement: Statement) -> Statement:
    """As it came from its turn."""
    return replace(
        statement,
        resolved=Resolved("", ""),
        anchored=Anchored(),
        deduped=Deduped(""),
        ruling=Ruling("none"),
        rows=(),
    )


def leaning_on(lost: Iterable[Statement], kept: list[Statement]) -> tuple[set[str], list[Statement]]:
    """The words that only the lost statements gave, and the kept ones that were filed under such words.

    "My sister moved" is filed under the name that another turn gave her.
    """
    orphans = {word for each in lost for word in _own_words(each)} - {USER, ""}
    if orphans:
        orphans -= {word for each in kept for word in _own_words(each)}
    return orphans, [each for each in kept if not orphans.isdisjoint(_filed_words(each))] if orphans else []


def _own_words(statement: Statement) -> Iterator[str]:
    yield from (statement.speaker, statement.claim.value)
    mention: Mention | None = statement.claim.subject
    while mention:
        yield mention.name
        mention = mention.owner


def _filed_words(statement: Statement) -> Iterator[str]:
    yield from (statement.entity.partition("'s ")[0], statement.resolved.value, statement.value)
    for link in statement.resolved.links:
        yield from link
