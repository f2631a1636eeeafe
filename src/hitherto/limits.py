"""Every limit of size and time. docs/limits.md lists them for users."""

# Fields of an assertion, in UTF-8 bytes.
ENTITY_BYTES = 512
RELATION_BYTES = 128
SCALAR_BYTES = 2048
SOURCE_BYTES = 512
EVIDENCE_BYTES = 512
ORIGIN_BYTES = 4096

# Names of tenants, scopes and sessions, in UTF-8 bytes.
NAME_BYTES = 512

# The longest retention period.
RETENTION_DAYS = 36_500

# How far a caller's clock may run ahead of ours.
CLOCK_SKEW_SECONDS = 300

# How long a write waits for the writers before it.
WRITE_WAIT_SECONDS = 600
# How long a call waits for a database server that has gone away.
RECONNECT_SECONDS = 30

# Rules in a scope, and conditions in one rule.
RULES = 1000
RULE_CONDITIONS = 32
# The most that a caller may raise a derivation's bound on conclusions to, and the facts that it may read.
CONCLUSIONS = 5_000_000
RULE_INPUT_ROWS = 2_000_000
# Tuples that a derivation may look at, or 100 for each conclusion of its bound if that is more.
RULE_STEPS = 10_000_000

# Distinct words in a search of assertions.
SEARCH_WORDS = 64

# Characters in one line of a table or of JSON Lines, and in one item of a JSON list.
LINE_CHARS = 32 * 2**20
# Characters in a quoted cell that spans lines. Past this, its opening quote counts as stray.
QUOTED_CHARS = 2**20
# A table's header is looked for in this many lines.
TITLE_LINES = 100
COLUMNS = 16_384
# Refusals that an import's receipt lists. All are counted, and all reach `on_refused`.
IMPORT_REASONS = 1000
# A workbook once unpacked: all of it, and the parts that are held in memory.
WORKBOOK_BYTES = 2**31
WORKBOOK_TEXT_BYTES = 2**28
SHEET_ROWS = 2**20
# A workbook or Parquet file that is piped or gzipped is held in memory.
PIPED_BYTES = 2**29
MAPPING_CHARS = 2**20
VOCABULARY_BYTES = 2**22
# A file of labels is held in memory.
LABELS_CHARS = 2**28
# A gzip, zip or Parquet file may unpack to this many bytes, or to this many times its size if that is more.
UNPACKED_BYTES = 2**24
UNPACKED_PARQUET_BYTES = 2**30
UNPACKED_RATIO = 250

# A snapshot stops if at least this many of its source's rows would vanish, and more than this share.
VANISHING_ROWS = 10
VANISHING_PERCENT = 25
# Changes that a snapshot's receipt lists. All are counted.
SNAPSHOT_CHANGES = 1000

# A message. Even with every character escaped, such a turn fits a line of an export.
MESSAGE_CHARACTERS = 5_000_000
METADATA_BYTES = 16_384
METADATA_KEYS = 64
ROLE_BYTES = 64
PART_NESTING = 8
CLAIMS_PER_TURN = 1000
# Each is checked against its whole scope.
FORGET_REQUESTS_PER_TURN = 100

QUERY_CHARACTERS = 1_000_000
# A question for `ask`.
QUESTION_CHARACTERS = 1000

# A document's key fits a row's source, and a note's subject and topic fit a key.
DOCUMENT_KEY_BYTES = 500
DOCUMENT_CHARACTERS = 5_000_000
DOCUMENT_LINES = 200_000
TOPIC_BYTES = 200
NOTE_CHARACTERS = 100_000

# How long an endpoint may take to reply. A model on a CPU is slow, but must end within a worker's lease.
EMBEDDER_SECONDS = 60
EXTRACTOR_SECONDS = 240

# The answer key of `eval components`.
KEY_CHARACTERS = 4_000_000

# A server: the JSON body of a request, its nesting, and the rows or messages in it.
BODY_BYTES = 16 * 2**20
BODY_NESTING = 64
BODY_ROWS = 100_000
# Its lists and objects in all. Each takes some 30 times the bytes that spell it.
BODY_CONTAINERS = 1_000_000
# A file or a stream of rows that is sent to a server.
UPLOAD_BYTES = 8 * 2**30
# Items in one page of a listing.
PAGE_ROWS = 10_000
# Requests a second: for each key, and for each address that has no valid key.
KEY_RATE = 2000
STRANGER_RATE = 100
# Uploads and exports that run at once.
STREAMS = 16

# The most that an agent may raise a tool's budget to.
TOOL_REPLY_TOKENS = 20_000

# Reads of the graph: seeds or relations named, hops, entities or rows in a reply, and rows read at once.
GRAPH_KEYS = 1000
GRAPH_HOPS = 32
GRAPH_ITEMS = 100_000
GRAPH_ROWS = 2_000_000

# Of each kind, in a report of `verify`. The rest is counted.
DAMAGE_LISTED = 20
