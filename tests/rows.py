"""Short ways to write a row in a test."""


def edge(entity, relation, value, at=None, **fields):
    return prop(entity, relation, value, at, names=True, **fields)


def prop(entity, relation, value, at=None, **fields):
    return {"entity": entity, "relation": relation, "value": value, "at": at, **fields}


def counts(receipt):
    return receipt.recorded, receipt.duplicate, receipt.refused


def spans(intervals):
    return [(held.value, str(held.at), held.until and str(held.until)) for held in intervals]
