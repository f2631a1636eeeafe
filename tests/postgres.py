"""A PostgreSQL server of our own, for tests and benchmarks: in a private folder, on a socket in it.

Stores are opened as a role that is no superuser. It is not fit for real data: the socket trusts all.
"""

import itertools
import os
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import parse_qs, urlencode, urlsplit

import psycopg

BIN_VARIABLE = "HITHERTO_TEST_POSTGRES_BIN"
ROLE = DATABASE = "hitherto"
# Tests need no commit to survive a power cut, and a vacuum at a random moment would make them differ.
FOR_TESTS = {"fsync": "off", "full_page_writes": "off", "autovacuum": "off", "shared_buffers": "64MB"}

_PORT = 5432  # Only a part of the socket's name.
_START_SECONDS = 120


class Unavailable(Exception):
    """The programs are not installed, or would not start."""


def find_programs():
    """The folder of `initdb` and `postgres`. Of several, the first that has pgvector."""
    if named := os.environ.get(BIN_VARIABLE):
        if not Path(named, "initdb").exists():
            raise Unavailable(f"{BIN_VARIABLE} is {named}, which has no initdb")
        return Path(named)
    folders = [
        *(Path(folder, "initdb").resolve().parent for folder in os.get_exec_path()),
        *sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True),
        Path(__file__).resolve().parents[1] / ".postgres" / "bin",
    ]
    found = [folder for folder in folders if (folder / "initdb").exists()]
    if not found:
        raise Unavailable(f"PostgreSQL is not installed: run `make postgres`, or set {BIN_VARIABLE}")
    return next(filter(has_pgvector, found), found[0])


def has_pgvector(programs):
    debian = Path("/usr/share/postgresql", programs.parent.name)
    shares = [programs.parent / "share", programs.parent / "share" / "postgresql", debian]
    if (programs / "pg_config").exists():
        shares.append(
            Path(subprocess.check_output([programs / "pg_config", "--sharedir"], text=True).strip())
        )
    return any((share / "extension" / "vector.control").exists() for share in shares)


def unprivileged():
    """Arguments for `subprocess`: neither PostgreSQL nor PgBouncer runs as root."""
    if os.geteuid():
        return {}
    import pwd

    nobody = pwd.getpwnam("nobody")
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


def private_folder():
    # Not under pytest's folder, which another user can't enter and whose path is too long for a socket.
    folder = Path(tempfile.mkdtemp(prefix="hitherto-pg-"))
    if owner := unprivileged():
        os.chown(folder, owner["user"], owner["group"])
    return folder


def wait_until_it_answers(process, connect, log):
    deadline = time.monotonic() + _START_SECONDS
    while True:
        try:
            return connect().close()
        except psycopg.OperationalError:
            if process.poll() is not None or time.monotonic() > deadline:
                raise Unavailable(f"{process.args[0]} did not start:\n{log.read_text()}") from None
            time.sleep(0.02)


class Server:
    """Use it with `with`. `settings` are PostgreSQL's. With `standby_of`, it streams from that server."""

    def __init__(self, settings=FOR_TESTS, *, standby_of=None):
        self.programs = find_programs()
        self.has_pgvector = has_pgvector(self.programs)
        self.settings, self._primary = dict(settings), standby_of
        self._process = None
        self._schemas = itertools.count(1)

    def __enter__(self):
        self.folder = private_folder()
        self.data = self.folder / "data"
        try:
            self._create()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.stop(signal.SIGQUIT)
        shutil.rmtree(self.folder, ignore_errors=True)

    def _create(self):
        if self._primary:
            source = ("-h", self._primary.folder, "-p", str(_PORT), "-U", "postgres")
            self.run("pg_basebackup", *source, "-D", self.data, "-R", "-c", "fast", "--no-sync")
            return self.start()
        self.run(
            "initdb", self.data, "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"
        )
        self.start()
        self.sql(f"CREATE ROLE {ROLE} LOGIN", database="postgres")
        self.sql(f"CREATE DATABASE {DATABASE}", database="postgres")
        self.sql(f"GRANT CREATE ON DATABASE {DATABASE} TO {ROLE}")
        return self.sql("CREATE EXTENSION vector") if self.has_pgvector else None

    def run(self, program, *arguments):
        """Run one of PostgreSQL's programs as the server's user."""
        command = [self.programs / program, *arguments]
        try:
            done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, **unprivileged())
        except PermissionError:
            raise Unavailable(f"the user nobody can't run {command[0]}") from None
        if done.returncode:
            raise Unavailable(f"{program} failed:\n{done.stderr}")

    def start(self):
        own = {"listen_addresses": "", "unix_socket_directories": self.folder, "port": _PORT}
        options = [f"--{name}={value}" for name, value in (own | self.settings).items()]
        log = self.folder / "log"
        with log.open("a") as output:
            # A child, not a daemon, so that whatever ends our process group ends it too.
            self._process = subprocess.Popen(
                [self.programs / "postgres", "-D", self.data, *options],
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                **unprivileged(),
            )
        wait_until_it_answers(self._process, lambda: self.connect("postgres"), log)

    def stop(self, how=signal.SIGINT):
        """SIGINT is a clean stop. After SIGQUIT, as after a crash, the next start recovers from the log."""
        if self._process:
            self._process.send_signal(how)
            self._process.wait()
            self._process = None

    def kill(self):
        """SIGKILL for the server and each of its processes, so that none can finish what it is doing."""
        self._process.send_signal(signal.SIGSTOP)
        listed = subprocess.check_output(["ps", "-A", "-o", "pid=", "-o", "ppid="], text=True)
        for pid, parent in map(str.split, listed.splitlines()):
            if int(parent) == self._process.pid:
                with suppress(ProcessLookupError):
                    os.kill(int(pid), signal.SIGKILL)
        self.stop(signal.SIGKILL)

    def add_node(self, name, node):
        """Make another server one of this one's foreign servers."""
        self.sql(f"""
            CREATE EXTENSION IF NOT EXISTS postgres_fdw;
            CREATE SERVER {name} FOREIGN DATA WRAPPER postgres_fdw
                OPTIONS (host '{node.folder}', port '{_PORT}', dbname '{DATABASE}');
            GRANT USAGE ON FOREIGN SERVER {name} TO {ROLE};
            CREATE USER MAPPING FOR {ROLE} SERVER {name}
                OPTIONS (user '{ROLE}', password_required 'false')""")

    def connect(self, database=DATABASE):
        """As the superuser."""
        return psycopg.connect(
            host=str(self.folder), port=_PORT, user="postgres", dbname=database, autocommit=True
        )

    def sql(self, statement, parameters=None, *, database=DATABASE):
        with self.connect(database) as connection:
            cursor = connection.execute(statement, parameters)
            return cursor.fetchall() if cursor.description else None

    def url(self, schema=None, *, database=DATABASE, user=ROLE, **options):
        """The address of a store. With no schema, of one that does not exist yet."""
        query = {"host": self.folder, "port": _PORT, "schema": schema or f"store{next(self._schemas)}"}
        return f"postgresql://{user}@/{database}?{urlencode(query | options, safe='/')}"

    def restore(self, url, archive):
        """The address of a new database, with the store that was backed up from `url`."""
        database = f"restored{next(self._schemas)}"
        self.sql(f"CREATE DATABASE {database} OWNER {ROLE}")
        target = ("-h", self.folder, "-p", str(_PORT), "-U", ROLE, "-d", database)
        subprocess.run([self.programs / "pg_restore", *target, "--exit-on-error", archive], check=True)
        return self.url(schema_of(url), database=database)

    @contextmanager
    def pooler(self, size=3):
        """PgBouncer in transaction mode. Yields the folder of its socket, for `url(host=...)`."""
        program = shutil.which("pgbouncer", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
        if program is None:
            raise Unavailable("PgBouncer is not installed")
        folder = private_folder()
        (folder / "pooler.ini").write_text(
            f"[databases]\n{DATABASE} = host={self.folder} port={_PORT} user={ROLE}\n"
            f"[pgbouncer]\nunix_socket_dir = {folder}\nlisten_port = {_PORT}\nauth_type = any\n"
            f"pool_mode = transaction\ndefault_pool_size = {size}\nserver_round_robin = 1\n"
        )
        (folder / "pooler.ini").chmod(0o644)
        log = folder / "log"
        with log.open("w") as output:
            process = subprocess.Popen([program, "pooler.ini"], cwd=folder, stderr=output, **unprivileged())
        try:
            address = {"host": str(folder), "port": _PORT, "user": ROLE, "dbname": DATABASE}
            wait_until_it_answers(process, lambda: psycopg.connect(**address), log)
            yield folder
        finally:
            process.kill()
            process.wait()
            shutil.rmtree(folder)


def is_postgres(url):
    return str(url).startswith("postgresql://")


def schema_of(url):
    return parse_qs(urlsplit(url).query)["schema"][0]


def as_superuser(url):
    """A connection to the database of an address that a `Server` gave."""
    parts = urlsplit(url)
    [host] = parse_qs(parts.query)["host"]
    return psycopg.connect(host=host, port=_PORT, user="postgres", dbname=parts.path[1:], autocommit=True)


def table_bytes(url):
    """All that the files of a store's tables and indexes hold."""
    with as_superuser(url) as connection:
        connection.execute("CHECKPOINT")
        files = connection.execute(
            """WITH ours AS (SELECT oid, reltoastrelid FROM pg_class WHERE relnamespace = to_regnamespace(%s))
               SELECT pg_read_binary_file(pg_relation_filepath(oid)) FROM pg_class
               WHERE oid IN (SELECT oid FROM ours UNION SELECT reltoastrelid FROM ours)""",
            [schema_of(url)],
            binary=True,
        )
        return b"".join(data or b"" for (data,) in files)


if __name__ == "__main__":
    # For the Makefile: whether there is anything left to install.
    try:
        raise SystemExit(not has_pgvector(find_programs()))
    except Unavailable:
        raise SystemExit(1) from None
