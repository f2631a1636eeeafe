"""Every kind of write, shuffled, in two scopes. After each, the store must answer as the model does.

HITHERTO_TEST_SEEDS=200 makes a longer run of it.
"""

import json
import os
import random
from collections import Counter
from contextlib import suppress
from dataclasses import asdict, replace
from datetime import timedelta
from itertools import product

import pytest

import hitherto
from tests import naive_graph
from tests.naive import Claim
from tests.naive_graph import ALWAYS
from tests.naive_memory import REGISTER, TOWNS, NaiveScope, Said, Target, Version, covers
from tests.talk import Toy

NAMES = ["Adela", "Bram", "Cleo", "Zorvane"]
RELATIONS = ["town", "knows", "boss"]
SCOPES, SESSIONS, DOCUMENTS, TOPICS = ["", "u1"], ["s1", "s2", "s3"], ["alpha", "beta"], ["paint", "locks"]
YEARS = range(2000, 2016)
RULES = {
    "near(X, Z) :- knows(X, Y), knows(Y, Z)": lambda knows, boss: {
        (x, z) for (x, y), (via, z) in product(knows, knows) if y == via
    },
    "near(X, Y) :- knows(X, Y), not boss(X, Y)": lambda knows, boss: knows - boss,
    "": lambda knows, boss: set(),
}
# How often each write is in the deck.
DECK = Counter(
    add=14, import_file=2, declare=3, withdraw=4, restore=2, correct=4, end=4, link=2, unlink=2, sync=6,
    rule=4, conclude=4, put_document=7, remove_document=2, note=5, remove_note=2,
    remember=12, resend=2, process=2, reprocess=1, reembed=1, repair=1, reopen=1, retain=2, hold=3, lift=5,
    erase_entity=2, erase_value=2, erase_session=2, erase_turn=1, erase_document=2, erase_years=1,
    erase_days=1, erase_scope=1,
)  # fmt: skip


def as_claim(row):
    at, until = ALWAYS if row.at.unknown else row.at.year, row.until and row.until.year
    return Claim(row.entity, row.relation, row.value, row.names, at, until, row.confidence, row.source)


def values(claims):
    return {claim.value for claim in claims}


class Play:
    """One write a day. `db` and `model` are those of the scope whose turn it is."""

    def __init__(self, url, clock, folder, seed):
        self.url, self.clock, self.folder, self.rng = url, clock, folder, random.Random(seed)
        self.store = hitherto.open(url, clock=clock, embedder=Toy())
        self.models = {scope: NaiveScope() for scope in SCOPES}
        self.start, self.step, self.year, self.scope = clock.now, 0, 2008, ""
        self.ids, self.holds, self.days = {}, {}, None
        # By scope, the pairs that were ever concluded, and those whose rows no later write can have undone.
        self.ever_concluded, self.concluded = ({scope: set() for scope in SCOPES} for _ in range(2))

    def view(self, scope):
        return self.store.scope(scope) if scope else self.store

    db = property(lambda self: self.view(self.scope))
    model = property(lambda self: self.models[self.scope])

    def day(self, step):
        return self.start + timedelta(days=step)

    def play(self, write):
        self.clock.advance(days=1)
        self.step, self.scope = self.step + 1, self.rng.choices(SCOPES, [3, 1])[0]
        self.model.rows.writes = self.step - 1
        getattr(self, write)()
        self.check(self.scope, self.step)
        self.check(self.rng.choice(SCOPES), self.rng.randint(1, self.step))

    # Rows

    def some_claims(self):
        rng, claims = self.rng, []
        for relation in rng.choices(RELATIONS, k=rng.randint(1, 7)):
            at, names = rng.randrange(2000, 2005), relation != "town"
            value, until = rng.choice(NAMES if names else [*TOWNS, ""]), rng.choice([None, None, at + 2])
            claims.append(Claim(rng.choice(NAMES), relation, value, names, at, until, rng.choice([0.0, 0.5])))
        return claims

    def add(self, claims=None):
        claims = claims or self.some_claims()
        receipt = self.db.add(asdict(each) | ({"at": None} if each.at == ALWAYS else {}) for each in claims)
        assert (receipt.recorded, receipt.refused) == (self.model.rows.add(claims), 0)
        self.ids.update(zip(claims, receipt.ids, strict=True))

    def import_file(self):
        claims, file = self.some_claims(), self.folder / "rows.jsonl"
        file.write_text("\n".join(json.dumps(asdict(claim)) for claim in claims))
        assert self.db.import_file(file, blank_retracts=True).recorded == self.model.rows.add(claims)

    def declare(self):
        cardinality = self.rng.choice(["one", "one", "many", ""])
        self.db.declare("boss", cardinality=cardinality)
        self.model.rows.declare("boss", cardinality)

    def stored(self, relations=RELATIONS):
        """One of the added rows, or none."""
        found = [each for each in self.model.claims() if each in self.ids and each.relation in relations]
        return self.rng.sample(found, min(1, len(found)))

    def withdraw(self, relations=RELATIONS):
        for claim in self.stored(relations):
            self.db.withdraw(self.ids[claim])
            self.model.rows.withdraw(claim)

    def restore(self):
        noted = [claim for _, act, claim in self.model.rows.events if act == "withdraw" and claim in self.ids]
        for claim in noted[-1:]:
            self.db.restore(self.ids[claim])
            self.model.rows.restore(claim)

    def correct(self):
        for claim in self.stored():
            value = self.rng.choice(NAMES if claim.names else TOWNS)
            [self.ids[replace(claim, value=value)]] = self.db.correct(self.ids[claim], value=value).ids
            self.model.rows.correct(claim, value=value)

    def end(self):
        for claim in self.stored():
            term, until = (claim.entity, claim.relation, claim.value), claim.at + self.rng.choice([1, 3])
            if self.model.rows.end(*term, until):
                self.db.end(*term, until=until)
            else:
                with pytest.raises(hitherto.Error, match="nothing to end"):
                    self.db.end(*term, until=until)

    def link(self):
        one, other = self.rng.sample(NAMES, 2)
        self.add([Claim(one, "same", other, True, ALWAYS)])

    def unlink(self):
        self.withdraw(["same"])

    def sync(self):
        self.year += 1
        pairs = self.rng.sample(list(product(NAMES[:2], NAMES[1:])), 3)
        missing = self.rng.choice(["end", "end", "withdraw"])
        rows = [{"entity": one, "relation": "knows", "value": other, "names": True} for one, other in pairs]
        done = self.db.sync(rows, source=REGISTER, effective=self.year, missing=missing, allow_vanishing=True)
        expected = self.model.sync(pairs, self.year, missing, self.step)
        assert (done.added, done.ended + done.withdrawn) == expected

    # Rules

    def rule(self):
        text = self.rng.choices(list(RULES), [2, 2, 1])[0]
        self.db.rule("near", text)
        self.model.rules.append((self.step, text))
        self.concluded[self.scope] = set()

    def follows(self, model, year, step):
        knows, boss = (
            {
                (name, value)
                for name in NAMES
                for value in values(model.rows.resolve(name, each, year, step)[0])
            }
            for each in ("knows", "boss")
        )
        return RULES[model.rule(step)](knows, boss)

    def conclude(self):
        if self.model.rule(self.step):
            assert self.db.conclude("near").refused == 0
            for pairs in self.ever_concluded, self.concluded:
                pairs[self.scope] |= self.follows(self.model, YEARS[-1], self.step)

    # Documents and notes

    def revise(self, key, text, call):
        at = self.rng.randrange(2000, 2005)
        if text is None and self.model.text(key, at, self.step) is None:
            with suppress(hitherto.errors.NotFound):
                call(at=at)
        else:
            call(at=at)
            self.model.versions.append(Version(self.step, key, at, text))

    def put_document(self):
        key, town, name = map(self.rng.choice, (DOCUMENTS, TOWNS, NAMES))
        text = f"# {key}\nsite:: {town}\nAsk {name} about draft {self.step}.\n\n## Terms\nAs agreed.\n"
        self.revise(key, text, lambda at: self.db.put_document(key, text, at=at))

    def remove_document(self):
        key = self.rng.choice(DOCUMENTS)
        self.revise(key, None, lambda at: self.db.remove_document(key, at=at))

    def note(self):
        topic, text = self.rng.choice(TOPICS), f"Leave job {self.step} to {self.rng.choice(NAMES)}."
        self.revise(topic, text, lambda at: self.db.note("shop", topic, text, at=at))

    def remove_note(self):
        topic = self.rng.choice(TOPICS)
        self.revise(topic, None, lambda at: self.db.remove_note("shop", topic, at=at))

    # Conversations and upkeep

    def remember(self):
        session, town, name = map(self.rng.choice, (SESSIONS, TOWNS, NAMES))
        home, wait = self.rng.choice([town, town, None]), self.rng.random() < 0.8
        text = f"I live in {town}." if home else f"Has {name} sent parcel {self.step}?"
        receipt = self.db.remember(text, session=session, at=self.clock.now, wait=wait)
        assert receipt.recorded == 1
        self.model.turns.append(Said(self.step, session, text, home))
        self.ids[self.step] = text
        if not wait:
            self.process()

    def resend(self):
        """With its words as they were before any masking."""
        for turn in self.model.turns[-3:]:
            again = self.db.remember(self.ids[turn.step], session=turn.session, at=self.day(turn.step))
            assert (again.recorded, again.duplicate) == (0, 1)

    def retain(self):
        """Just long enough for one turn, and so too short for any of the day before."""
        steps = sorted(turn.step for model in self.models.values() for turn in model.turns)
        kept = [step for step in steps if step - 1 in steps] or steps
        self.days = self.step - kept[0] if kept else None
        self.store.retain(self.days)
        self.process()

    def process(self, again=False):
        assert (self.store.reprocess() if again else self.store.process()).pending == 0
        for scope, model in self.models.items() if self.days else ():
            self.models[scope] = model.without(
                Target(steps=range(self.step - self.days)), self.holds_on(scope)
            )

    def reprocess(self):
        self.process(again=True)

    def reembed(self):
        self.store.reembed()

    def repair(self):
        assert self.store.verify(repair=True).damage == []

    def reopen(self):
        self.store.close()
        self.store = hitherto.open(self.url, clock=self.clock, embedder=Toy())

    # Holds and erasure

    def hold(self):
        narrowed = self.rng.choice([{}, {"entity": self.rng.choice(NAMES)}, {"session": SESSIONS[0]}])
        self.db.hold(f"case {self.step}", **narrowed)
        self.holds[self.scope, f"case {self.step}"] = narrowed
        for erase in self.rng.sample([self.erase_years, self.erase_session, self.erase_entity], 2):
            erase()

    def lift(self):
        for scope, name in list(self.holds)[:1]:
            self.view(scope).lift(name)
            del self.holds[scope, name]

    def holds_on(self, scope):
        return [hold for (set_in, _), hold in self.holds.items() if set_in in ("", scope)]

    def erase(self, after, *, blocked=False, **target):
        """Carry it out unless a hold covers something that it would change."""
        before, holds = self.model, self.holds_on(self.scope)
        blocked |= any(covers(hold, thing) for hold, thing in product(holds, before.lost_in(after)))
        try:
            self.db.erase(**target)
        except hitherto.Error as error:
            # The model does not have the rows that the store makes for itself, which a hold also covers.
            unsure = any(not hold or ("entity" in hold and self.ever_concluded[self.scope]) for hold in holds)
            assert error.code == "on_hold" and (blocked or unsure)
            return False
        assert not blocked
        self.take_stand_ins(after)
        self.check_nothing_else_changed(before, after)
        self.models[self.scope], self.concluded[self.scope] = after, set()
        return True

    def take_stand_ins(self, model):
        """Where they go is the store's choice, so they are read from it, and then judged by their effect."""
        events = [
            event for event in model.rows.events if event[1] == "declare" or "erasure" not in event[2].source
        ]
        for row in self.db.log():
            if row.source == "erasure" and row.relation in RELATIONS:
                assert row.value == ""
                step = (row.known.to_datetime() - self.start).days
                act = row.kind if row.kind in ("withdraw", "restore") else "file"
                # Its evidence tells one from another with the same start.
                events.append((step, act, replace(as_claim(row), source=f"erasure {row.evidence}")))
        model.rows.events = sorted(events, key=lambda event: event[0])

    def check_nothing_else_changed(self, before, after):
        """At any moment of both clocks, what held still does, and only a rival in a tie may have come up."""
        gone = [each for each in before.lost_in(after) if isinstance(each, Claim)]
        for pair in {(claim.entity, claim.relation) for claim in gone}:
            ruling = before.rows._declared(pair[1], self.step)
            events = [(step, claim) for step, act, claim in before.rows.events if act != "declare"]
            steps = {step for step, claim in events if (claim.entity, claim.relation) == pair}
            for step, year in product(steps | {self.step}, range(2000, 2008)):
                if before.rows._declared(pair[1], step) == ruling:
                    held, rivals = before.rows.resolve(*pair, year, step)
                    left = values(after.rows.resolve(*pair, year, step)[0])
                    assert values(set(held) - set(gone)) <= left <= values(held + rivals), (pair, year, step)

    def erase_words(self, words, **target):
        if self.erase(self.model.without(Target(frozenset(words))), **target):
            self.db.export(file := self.folder / "export.jsonl")
            rows = [
                line
                for line in file.read_text().splitlines()
                if json.loads(line).get("scope", "") == self.scope
            ]
            assert [row for row, word in product(rows, words) if word in row] == []

    def erase_entity(self):
        name = self.rng.choice(NAMES)
        main = naive_graph.main_names(self.model.rows, NAMES, YEARS[-1], self.step)
        self.erase_words([each for each in NAMES if main[each] == main[name]], entity=name)

    def erase_value(self):
        self.erase_words([town := self.rng.choice(TOWNS)], value=town)

    def erase_session(self):
        session = self.rng.choice(SESSIONS)
        self.erase(self.model.without(Target(session=session)), session=session)

    def erase_turn(self):
        said = [turn for turn in self.db.turns() if turn.role == "user"]
        for turn, stored in list(zip(self.model.turns, said, strict=True))[-1:]:
            self.erase(self.model.without(Target(steps=range(turn.step, turn.step + 1))), turn=stored.id)

    def erase_document(self):
        for key in [each.key for each in self.model.versions if each.key in DOCUMENTS][-1:]:
            if self.erase(self.model.without(Target(key=key)), document=key):
                assert list(self.db.search(key)) == []

    def erase_years(self):
        year = self.rng.randrange(2000, 2005)
        self.erase(self.model.without(Target(years=range(year, year + 2))), since=year, until=year + 2)

    def erase_days(self):
        steps = range(self.step - 15, self.step - 3)
        self.erase(
            self.model.without(Target(steps=steps)), since=self.day(steps[0]), until=self.day(steps.stop)
        )

    def erase_scope(self):
        self.scope = "u1"
        self.erase(NaiveScope(), blocked=any(scope == "u1" for scope, _ in self.holds), scope="u1")

    def erase_tenant(self):
        while self.holds:
            with pytest.raises(hitherto.Error, match="legal hold"):
                self.store.erase(tenant="default")
            self.lift()
        self.store.erase(tenant="default")
        self.models, self.days = {scope: NaiveScope() for scope in SCOPES}, None
        self.concluded = {scope: set() for scope in SCOPES}

    # Reads

    def check(self, scope, step):
        db, model, year = self.view(scope), self.models[scope], self.rng.choice([*YEARS[:7], YEARS[-1]])
        known = {"as_known": self.day(step) + timedelta(hours=1)}
        then = {"as_of": year, **known}
        main = naive_graph.main_names(model.rows, NAMES, year, step)
        pooled = naive_graph.pooled(model.rows, main, step)
        for name, relation in product(NAMES, RELATIONS):
            answer = db.resolve(name, relation, merge=False, **then)
            found = [list(map(as_claim, rows)) for rows in (answer.held, answer.conflicts)]
            assert found == list(model.rows.resolve(name, relation, year, step)), (name, relation, year, step)
            if len(set(main.values())) < len(NAMES):
                merged = {main.get(value, value) for value in db.resolve(name, relation, **then).values}
                assert merged == values(pooled.resolve(main[name], relation, year, step)[0])

        for key in DOCUMENTS:
            text = model.text(key, year, step) or ""
            listed = [db.document(each.key, **then).text for each in db.documents(key, **then)]
            assert [each.strip() for each in listed] == [text.strip()] * bool(text), (key, year, step)
            assert db.resolve(key, "site", **then).values == [town for town in TOWNS if town in text]
        noted = {topic: text for topic in TOPICS if (text := model.text(topic, year, step))}
        assert {note.topic: note.text for note in db.notes("shop", **then)} == noted

        said = [(turn.session, turn.text) for turn in model.turns if turn.step <= step]
        assert [(turn.session, turn.text) for turn in db.turns(**known) if turn.role == "user"] == said
        assert db.resolve("user", "home", **known).values == model.home(step), step
        hits = db.recall("live parcel", k=100, role="user", **known).hits
        assert sorted((hit.session, hit.text) for hit in hits if hit.kind == "turn") == sorted(said)

        assert [row.value for row in db.rules(**known)] == [model.rule(step)] * bool(model.rule(step))
        follows = self.follows(model, YEARS[-1], step)
        filed = {
            (name, value) for name in NAMES for value in db.resolve(name, "near", merge=False, **known).values
        }
        assert filed <= follows & self.ever_concluded[scope]
        assert step < self.step or filed >= follows & self.concluded[scope]
        if model.rule(step):
            assert {(each.subject, each.object) for each in db.derive("near", **known)} | filed == follows


@pytest.mark.parametrize("seed", range(int(os.environ.get("HITHERTO_TEST_SEEDS", 2))))
def test_after_any_write_the_store_answers_as_the_model_does_now_and_as_known_before(
    lasting_url, clock, tmp_path, seed
):
    with hitherto.open(lasting_url, "other", embedder=False) as other:
        other.add({"entity": name, "relation": "town", "value": "York"} for name in NAMES)
        other.remember("I live in Leeds.", session=SESSIONS[0])
        untouched = list(other.log()), list(other.turns())
        play = Play(lasting_url, clock, tmp_path, seed)
        try:
            deck = play.rng.sample(sorted(DECK.elements()), DECK.total())
            for write in ["add", "rule", *deck, "repair", "erase_tenant", "add", "remember", "repair"]:
                print(play.step + 1, write)
                play.play(write)
        finally:
            play.store.close()
        assert (list(other.log()), list(other.turns())) == untouched
