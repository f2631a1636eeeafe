import subprocess
import sys

SORT = """
import sys
from hitherto.backends.sqlite.database import Database
writer = Database(sys.argv[1], create=True)._writer
writer.execute('''PRAGMA cache_size = -500; CREATE TABLE t (a, b);
    WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 200000)
    INSERT INTO t SELECT random(), random() FROM n; CREATE INDEX i ON t (a, b)''')
print(writer.execute("SELECT count(*) FROM t INDEXED BY i").get)
"""


def test_an_index_too_large_to_sort_in_memory_is_built(tmp_path):
    # In a process of its own, since the fault was a deadlock.
    done = subprocess.run(
        [sys.executable, "-c", SORT, tmp_path / "store.db"], capture_output=True, text=True, timeout=120
    )
    assert done.stdout == "200000\n", done.stderr
