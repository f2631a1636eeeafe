"""The write path of conversations: from messages to stored turns and their vectors."""
