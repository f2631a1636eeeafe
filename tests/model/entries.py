"""Entries for tests that need no store."""

from dataclasses import asdict, replace

from hitherto.model.calendar import micros_of
from hitherto.model.entry import Act, with_act
from hitherto.model.instant import UNKNOWN
from hitherto.model.row import Row
from hitherto.store.admission import Admission
from tests.naive import Claim
from tests.naive_graph import ALWAYS

NOW = micros_of(2025, 6)
ACTS = {"file": Act.REFILE, "withdraw": Act.WITHDRAW, "restore": Act.RESTORE}


def admitted(row, known=NOW, by=""):
    return Admission(lambda: NOW, source="api", by=by).admit(row, known)[0]


def entries_of(model):
    """The naive model's events as the log would hold them, stamped with their write's number."""
    entries, filed = [], set()
    for write, act, claim in model.events:
        if act != "declare":
            entry = admitted(asdict(replace(claim, at="unknown") if claim.at == ALWAYS else claim), write)
            entries.append(with_act(entry, ACTS[act], write) if claim in filed else entry)
            filed.add(claim)
    return entries


def claim_of(entry):
    row = Row(entry)
    at = ALWAYS if row.at.micros == UNKNOWN else row.at.year
    until = row.until and row.until.year
    return Claim(row.entity, row.relation, row.value, row.names, at, until, row.confidence, row.source)
