"""The bounds that the `/v1/graph` API states. docs/wire-api.md lists them."""

# Rows, entities, pairs, members or conclusions in one reply.
LISTED = 10_000
# Seeds, relations, predicates or ids that one request names.
NAMED = 256
HOPS = 32
# Rows that one derivation or one search for communities reads.
ROWS_READ = 100_000
REASON_BYTES = 512
QUESTION_BYTES = 1000
TURNS = 10_000

# A search ranks this many matches at a time, by the statistics of the scope's first rows.
RANKED_TOGETHER = 20_000
SAMPLED_ROWS = 1000

# One GraphQL query: its text, then what running it may take.
QUERY_CHARACTERS = 100_000
QUERY_TOKENS = 10_000
QUERY_FIELDS = 1000
ROOT_FIELDS = 64
EDGES_NESTING = 3
ENTITIES_PER_ROOT = 1000
RESOLVED_ITEMS = 10_000
RESOLVED_FIELDS = 200_000
