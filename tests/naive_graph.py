"""`same` and the graph at a moment, written as plainly as possible on top of the naive store."""

from dataclasses import asdict, replace

from tests.naive import Claim, NaiveStore

NAMES = "abcde"
RELATIONS = "rs"
YEARS = range(1999, 2008)
ALWAYS = -(10**6)


def play(rng, db, *, names=NAMES, rows=8):
    """Random writes to the store and to a model. Gives the model, and the stamp of each write."""
    model, stamps, ids = NaiveStore(), [], {}
    scalars = rng.choice([0, 0, 0.3])
    for _ in range(rng.randrange(2, 7)):
        act = rng.choice(["add", "add", "link", "link", "withdraw", "declare"]) if ids else "add"
        if act == "withdraw":
            claim = rng.choice([claim for claim in ids if claim.relation == "same"] + [rng.choice(list(ids))])
            receipt = db.withdraw(ids[claim])
            model.withdraw(claim)
        elif act == "declare":
            receipt = db.declare("r", cardinality="one")
            model.declare("r", "one")
        else:
            count = rng.randrange(1, rows) if act == "add" else rng.randrange(1, 3)
            claims = [_claim(rng, names, act == "link", rng.random() < scalars) for _ in range(count)]
            receipt = db.add(asdict(claim) | ({"at": None} if claim.at == ALWAYS else {}) for claim in claims)
            assert (receipt.recorded, receipt.refused) == (model.add(claims), 0)
            ids.update(zip(claims, receipt.ids, strict=True))
        stamps.append(receipt.known)
    return model, stamps


def _claim(rng, names, link, scalar):
    at = rng.randrange(2000, 2005)
    until = rng.choice([None, at + 1, at + 3])
    if link:
        return Claim(
            rng.choice(names), "same", rng.choice(names), True, *rng.choice([(ALWAYS, None), (at, until)])
        )
    value = rng.choice(["x", "y", ""] if scalar else names)
    return Claim(
        rng.choice(names), rng.choice(RELATIONS), value, not scalar, at, until, rng.choice([0.0, 0.5])
    )


def links(model, names, year, write):
    return [claim for name in names for claim in model.resolve(name, "same", year, write)[0]]


def main_names(model, names, year, write):
    """Each name's pool, told by its first name that links to no other."""
    pools, held = {name: {name} for name in names}, links(model, names, year, write)
    for link in held:
        joined = pools[link.entity] | pools[link.value]
        pools.update(dict.fromkeys(joined, joined))
    linking = {link.entity for link in held if link.entity != link.value}
    return {name: min(pool - linking or pool) for name, pool in pools.items()}


def renamed(claim, main):
    return replace(claim, entity=main[claim.entity], value=main[claim.value] if claim.names else claim.value)


def pooled(model, main, write):
    """The model as it would be had every standing row been filed under its main names."""
    rows = sorted(model._rows(write).items(), key=lambda item: item[1])
    events = [event for event in model.events if event[1] == "declare"]
    for learned in sorted({learned for _, learned in rows}):
        events += [(learned, "file", renamed(claim, main)) for claim, when in rows if when == learned]
    return NaiveStore(model.writes, events)


def facts(model, names, year, write, *, merge=True):
    """Every row that holds, under its main names, and those names."""
    main = main_names(model, names, year, write) if merge else {name: name for name in names}
    merged = pooled(model, main, write)
    held = [
        claim
        for name in sorted(set(main.values()))
        for relation in RELATIONS
        for claim in merged.resolve(name, relation, year, write)[0]
    ]
    return held + ([] if merge else links(model, names, year, write)), main
