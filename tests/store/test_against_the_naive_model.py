"""Random histories, checked at every instant of both clocks."""

import random
from dataclasses import asdict, replace
from itertools import count, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hitherto
from hitherto.model import resolution
from hitherto.store import filing
from tests.naive import Claim, NaiveStore

ENTITIES = ["a", "b", "c"]
YEARS = range(1999, 2008)
_tenants = count()


def random_claim(rng, scalar_share):
    names = rng.random() >= scalar_share
    at = rng.randrange(2000, 2005)
    return Claim(
        rng.choice(ENTITIES[:2]),
        "r",
        rng.choice(ENTITIES if names else ["a", "x", ""]),
        names,
        at,
        rng.choice([None, at + 1, at + 3]),
        rng.choice([0.0, 0.0, 0.5]),
        rng.choice(["api", "api", "survey"]),
    )


def as_claim(row):
    until = row.until and row.until.year
    return Claim(
        row.entity, row.relation, row.value, row.names, row.at.year, until, row.confidence, row.source
    )


def play(rng, db, model):
    """Do the same random writes to both, and yield the stamp of each."""
    scalar_share = rng.choice([0, 0, 0.2, 1])
    ids = {}
    for _ in range(rng.randrange(1, 10)):
        act = rng.choice(["add"] * 4 + ["declare", "withdraw", "restore", "correct", "end"]) if ids else "add"
        claim = rng.choice(list(ids)) if ids else None
        if act == "add":
            claims = [random_claim(rng, scalar_share) for _ in range(rng.randrange(1, 9))]
            receipt = db.add(map(asdict, claims))
            assert (receipt.recorded, receipt.refused) == (model.add(claims), 0)
            ids.update(zip(claims, receipt.ids, strict=True))
        elif act == "declare":
            cardinality = rng.choice(["one", "many", ""])
            receipt = db.declare("r", cardinality=cardinality)
            model.declare("r", cardinality)
        elif act == "correct":
            value = rng.choice(ENTITIES)
            receipt = db.correct(ids[claim], value=value)
            model.correct(claim, value=value)
            ids[replace(claim, value=value)] = receipt.ids[0]
        elif act == "end":
            until = claim.at + rng.choice([1, 3])
            if model.end(claim.entity, "r", claim.value, until):
                receipt = db.end(claim.entity, "r", claim.value, until=until)
            else:
                with pytest.raises(hitherto.Error, match="nothing to end"):
                    db.end(claim.entity, "r", claim.value, until=until)
        else:
            receipt = getattr(db, act)(ids[claim])
            getattr(model, act)(claim)
        yield receipt.known


def held_at(intervals, year):
    rows = [
        held.row
        for held in intervals
        if held.at.year <= year and not (held.until and held.until.year <= year)
    ]
    return sorted(map(as_claim, rows), key=repr)


def check_every_instant(db, model, write, as_known):
    for entity in ENTITIES:
        outward = db.history(entity, "r", as_known=as_known)
        inward = db.history(entity, "r", as_known=as_known, direction="in")
        assert set(db.touch(entity, as_known=as_known)) == {*outward, *inward}
        for year in YEARS:
            answer = db.resolve(entity, "r", as_of=year, as_known=as_known)
            held, conflicts = model.resolve(entity, "r", year, write)
            assert (list(map(as_claim, answer.held)), list(map(as_claim, answer.conflicts))) == (
                held,
                conflicts,
            )
            assert held_at(outward, year) == sorted(held, key=repr)
            pointing = [
                claim
                for subject in ENTITIES
                for claim in model.resolve(subject, "r", year, write)[0]
                if claim.names and claim.value == entity
            ]
            inbound = db.resolve(entity, "r", as_of=year, as_known=as_known, direction="in")
            assert sorted(map(as_claim, inbound.held), key=repr) == sorted(pointing, key=repr)
            assert held_at(inward, year) == sorted(pointing, key=repr)


def fresh(url):
    return hitherto.open(url, tenant=f"example {next(_tenants)}")


@settings(max_examples=50)
@given(seed=st.integers(0, 2**32))
def test_all_reads_agree_with_the_model_and_no_later_write_changes_them(url, seed, monkeypatch):
    # Low, so that short histories also meet the read that stops at the newest rows.
    monkeypatch.setattr(resolution, "NEWEST_FIRST", 3)
    model, stamps = NaiveStore(), {}
    with fresh(url) as db:
        for stamp in play(random.Random(seed), db, model):
            stamps[model.writes] = stamp
            check_every_instant(db, model, model.writes, None)
        for write, stamp in stamps.items():
            check_every_instant(db, model, write, stamp)


@settings(max_examples=25)
@given(seed=st.integers(0, 2**32))
def test_an_export_keeps_every_answer_under_both_clocks(url, seed, tmp_path):
    model = NaiveStore()
    with fresh(url) as db, fresh(url) as copy, fresh(url) as used:
        stamps = dict(enumerate(play(random.Random(seed), db, model), 1))
        db.export(file := tmp_path / "all.jsonl")
        copy.import_file(file)
        assert list(copy.log()) == list(db.log())
        for write, stamp in stamps.items():
            check_every_instant(copy, model, write, stamp)

        used.add([{"entity": "other", "relation": "s", "value": "1"}])
        used.import_file(file)
        check_every_instant(used, model, model.writes, None)
        assert used.import_file(file).recorded == 0


@settings(max_examples=40)
@given(seed=st.integers(0, 2**32), cardinality=st.sampled_from(["one", "many", ""]))
def test_filing_order_and_batch_size_do_not_decide_the_timeline(url, seed, cardinality, monkeypatch):
    monkeypatch.setattr(filing, "BATCH_ROWS", 3)
    rng = random.Random(seed)
    claims = [
        replace(random_claim(rng, 0.4), entity=entity, at=at, until=rng.choice([None, at + 1, at + 4]))
        for entity, at in product(ENTITIES, range(2000, 2006))
    ]

    def timeline(batch_size, replay=False):
        rng.shuffle(claims)
        with fresh(url) as db:
            for first in range(0, len(claims), batch_size):
                db.add(map(asdict, claims[first : first + batch_size]), replay=replay)
            db.declare("r", cardinality=cardinality)
            return [(held.id, held.at, held.until) for entity in ENTITIES for held in db.touch(entity)]

    assert timeline(len(claims)) == timeline(1) == timeline(5) == timeline(len(claims), replay=True)
