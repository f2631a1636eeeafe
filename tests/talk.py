"""Messages and a small embedder for the tests of conversations."""

import zlib

import numpy as np

from hitherto.text.tokenizer import tokens

_SAME = {"beagle": "dog", "puppy": "dog", "skoda": "car", "lisbon": "trip"}


class Toy:
    """A bag of words in which a few words mean the same. `salt` makes another model of the same size."""

    def __init__(self, name="toy", dimension=256, salt=""):
        self.name, self.dimension, self.salt = name, dimension, salt
        self.seen = []
        self.down = False

    def __call__(self, texts):
        if self.down:
            raise ConnectionError("the embedder is down")
        self.seen += texts
        vectors = np.zeros((len(texts), self.dimension))
        for vector, text in zip(vectors, texts, strict=True):
            for word in tokens(text):
                vector[zlib.crc32((self.salt + _SAME.get(word, word)).encode()) % self.dimension] += 1
        return vectors


def user(*contents, **fields):
    return [{"role": "user", "content": content, **fields} for content in contents]


def texts(found):
    return [hit.text for hit in found.hits]


def stored(db, session=None):
    return [turn.text for turn in db.turns(session)]


def counts(receipt):
    return receipt.recorded, receipt.duplicate, receipt.refused
