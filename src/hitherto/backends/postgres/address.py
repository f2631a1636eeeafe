"""A postgresql:// address: what libpq is given, the options that are ours, and a name without secrets."""

import re
from dataclasses import dataclass, field, replace
from urllib.parse import unquote

import psycopg
from psycopg.conninfo import conninfo_to_dict

from hitherto.backends.postgres.layout import Layout
from hitherto.errors import InvalidInput

# A peer that vanishes is noticed within a minute, not after the system's two hours.
_DEFAULTS = {
    "fallback_application_name": "hitherto",
    "keepalives_idle": "30",
    "keepalives_interval": "10",
    "keepalives_count": "3",
}
_NAME = r"[a-z_][a-z0-9_]{0,62}"
# A name, an address or the folder of a socket, and perhaps a port.
_HOST = r"(?:\[([0-9a-fA-F:.]+)\]|([\w./-]+))(?::([0-9]{1,5}))?"
# Each option of ours: its default, the values that it takes, and those in words.
_OPTIONS = {
    "schema": ("hitherto", f"(?!pg_){_NAME}", "at most 63 small letters, digits and _"),
    "pool_size": ("10", r"[1-9][0-9]{0,3}", "a number from 1 to 9999"),
    "prepare": ("auto", r"auto|on|off", "auto, on or off"),
    "index_from": ("50000", r"[0-9]{1,9}", "a whole number"),
    "rewrite_mb": ("64", r"[0-9]{1,9}", "a whole number"),
    "replicas": ("", f"{_HOST}(,{_HOST})*", "a list of HOST or HOST:PORT, with commas between"),
    "replica_lag": ("1", r"0\.[1-9][0-9]*|[1-5]?[0-9](?<!^0)(\.[0-9]+)?|60", "seconds, from 0.1 to 60"),
    "stale": ("off", r"on|off", "on or off"),
    "partitions": ("", r"[1-5]?[0-9]|6[0-4]", "a number from 0 to 64"),
    "nodes": ("", f"{_NAME}(,{_NAME})*", "a list of foreign servers' names, with commas between"),
    "row_security": ("", r"on|off", "on or off"),
}
# The primary can answer in a replica's place, so one that has vanished is soon given up.
_IMPATIENT = {"connect_timeout": "2", "tcp_user_timeout": "5000"}
_PLACE = ("host", "hostaddr", "port", "target_session_attrs")
_SECRETS = ("password", "sslpassword", "oauth_client_secret")


@dataclass(frozen=True)
class Address:
    parameters: dict[str, str] = field(repr=False)
    schema: str
    pool_size: int
    # None: only when no pooler stands between us and the server.
    prepare: bool | None
    # The turns at which a scope's vectors get an index. With 0, they never do.
    index_from: int
    # The largest store whose tables are written anew after an erasure.
    rewrite_bytes: int
    replicas: str
    # The most seconds by which a replica may be behind and still be read.
    replica_lag: float
    # Whether a replica may serve reads that name no `as_known`.
    stale: bool
    # None: whichever the store has, and plain tables for a new one.
    layout: Layout | None

    def of_replicas(self) -> list["Address"]:
        port = self.parameters.get("port", "").partition(",")[0]
        return [
            self.elsewhere({"host": found[1] or found[2], "port": found[3] or port} | _IMPATIENT)
            for found in re.finditer(_HOST, self.replicas)
        ]

    def elsewhere(self, place: dict[str, str]) -> "Address":
        """The same role, password and options on another server."""
        kept = {name: value for name, value in self.parameters.items() if name not in _PLACE}
        return replace(self, parameters=kept | {name: value for name, value in place.items() if value})

    def __str__(self) -> str:
        host, port, name = (self.parameters.get(key, "") for key in ("host", "port", "dbname"))
        return f"postgresql://{host}{port and ':'}{port}/{name}?schema={self.schema}"

    def without_secrets(self, text: str) -> str:
        for secret in filter(None, map(self.parameters.get, _SECRETS)):
            text = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", "***", text)
        return text


def parse(url: str) -> Address:
    rest = url.partition("://")[2]
    # As libpq reads it: a ? before the first @ or / belongs to the password.
    credentials = re.match(r"(?:[^@/]*@)?", rest)
    start = credentials.end() if credentials else 0
    place, _, query = rest[start:].partition("?")
    ours = {name: default for name, (default, _, _) in _OPTIONS.items()}
    theirs = []
    for pair in filter(None, query.split("&")):
        name, _, value = pair.partition("=")
        if name not in _OPTIONS:
            theirs.append(pair)
        elif re.fullmatch(_OPTIONS[name][1], unquote(value)):
            ours[name] = unquote(value)
        else:
            raise InvalidInput(f"In the address, {name} must be {_OPTIONS[name][2]}.", "bad_location")
    parameters = _for_libpq(f"postgresql://{rest[:start]}{place}?{'&'.join(theirs)}")
    # A password with a bare @ or / would pass for a host, port or database, which errors repeat.
    if parameters is None or "@" in place or not re.fullmatch(r"[0-9,]*", parameters.get("port", "")):
        raise InvalidInput(
            "The address is not postgresql://USER:PASSWORD@HOST:PORT/DATABASE?OPTION=VALUE, with libpq's "
            f"options or {', '.join(_OPTIONS)}. In a password, write @ as %40, / as %2F and % as %25.",
            "bad_location",
        )
    if "," in parameters.get("host", "") + parameters.get("hostaddr", ""):
        # Of several hosts, whichever is the primary now.
        parameters.setdefault("target_session_attrs", "read-write")
    return Address(
        _DEFAULTS | parameters | {"client_encoding": "utf8"},
        ours["schema"],
        int(ours["pool_size"]),
        {"auto": None, "on": True, "off": False}[ours["prepare"]],
        int(ours["index_from"]),
        int(ours["rewrite_mb"]) * 2**20,
        ours["replicas"],
        float(ours["replica_lag"]),
        ours["stale"] == "on",
        _layout(ours["partitions"], ours["nodes"], ours["row_security"]),
    )


def _layout(partitions: str, nodes: str, row_security: str) -> Layout | None:
    names = tuple(filter(None, nodes.split(",")))
    layout = Layout(int(partitions or len(names)), names, row_security == "on")
    if len(set(names)) < len(names) or layout.partitions < len(names):
        raise InvalidInput("In the address, name each node once, and give each a partition.", "bad_location")
    if names and layout.row_security:
        raise InvalidInput(
            "PostgreSQL has no row-level security on foreign tables. Leave out nodes or row_security.",
            "bad_location",
        )
    return layout if partitions or nodes or row_security else None


def _for_libpq(url: str) -> dict[str, str] | None:
    try:
        return None if "\0" in url else {key: str(value) for key, value in conninfo_to_dict(url).items()}
    except (psycopg.Error, UnicodeError):
        # Its message quotes the address.
        return None
