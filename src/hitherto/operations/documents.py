"""The operations on documents and notes."""

from typing import Annotated

from hitherto.api import Memory
from hitherto.memory.documents.notes import Noted, Notes
from hitherto.memory.documents.reading import Document, Editions
from hitherto.memory.documents.writing import Revised
from hitherto.operations.table import AsKnown, Help, operation

Key = Annotated[str, Help("The document's name, such as its path.")]
Subject = Annotated[str, Help("The project or part that the note is about.")]
Topic = Annotated[str, Help("The matter that it settles, in a few words.")]
From = Annotated[str | None, Help("Since when it holds. The default is now.")]
Ended = Annotated[str | None, Help("When it ended. The default is now.")]
AsOf = Annotated[str | None, Help("As things stood then. The default is now.")]


@operation(writes=True, creates=True)
def put_document(
    db: Memory,
    key: Key,
    text: Annotated[str, Help("Its whole text, as Markdown or plain.")],
    *,
    at: From = None,
) -> Revised:
    """Store a new version of a document. The passages that it no longer has end."""
    return db.put_document(key, text, at=at)


@operation(writes=True)
def remove_document(db: Memory, key: Key, *, at: Ended = None) -> Revised:
    """End a document's passages and facts. Its past can still be read."""
    return db.remove_document(key, at=at)


@operation()
def document(db: Memory, key: Key, *, as_of: AsOf = None, as_known: AsKnown = None) -> Document:
    """Read a document as it stands, or as it stood."""
    return db.document(key, as_of=as_of, as_known=as_known)


@operation()
def documents(
    db: Memory,
    prefix: Annotated[str, Help("Only keys that start with this.")] = "",
    *,
    as_of: AsOf = None,
    as_known: AsKnown = None,
    history: Annotated[bool, Help("List earlier versions too.")] = False,
) -> Editions:
    """List the documents, each with the date of its version."""
    return db.documents(prefix, as_of=as_of, as_known=as_known, history=history)


@operation(writes=True, creates=True)
def note(
    db: Memory,
    subject: Subject,
    topic: Topic,
    text: Annotated[str, Help("The decision or convention.")],
    *,
    reason: Annotated[str | None, Help("Why it was chosen.")] = None,
    replaces: Annotated[list[str] | None, Help("Other topics, or ids of notes, that it supersedes.")] = None,
    author: Annotated[str | None, Help("Who decided. A server puts the caller's name instead.")] = None,
    at: From = None,
) -> Noted:
    """Keep a decision or convention. It supersedes the note on its topic, and similar topics are listed."""
    return db.note(subject, topic, text, reason=reason, replaces=replaces, author=author, at=at)


@operation(writes=True)
def remove_note(db: Memory, subject: Subject, topic: Topic, *, at: Ended = None) -> Noted:
    """End a note that nothing replaces. Its past can still be read."""
    return db.remove_note(subject, topic, at=at)


@operation()
def notes(
    db: Memory,
    subject: Annotated[str | None, Help("Only the notes about this project or part.")] = None,
    topic: Annotated[str | None, Help("Only this topic.")] = None,
    *,
    as_of: AsOf = None,
    as_known: AsKnown = None,
    history: Annotated[bool, Help("List superseded notes too.")] = False,
) -> Notes:
    """List the decisions and conventions that hold, or that held."""
    return db.notes(subject, topic, as_of=as_of, as_known=as_known, history=history)
