"""Files of conversations: JSON Lines of turns, lists of messages, and ChatGPT and Claude exports."""

from hitherto.formats.chats.reader import Chat, fill_times, read_chats

__all__ = ["Chat", "fill_times", "read_chats"]
