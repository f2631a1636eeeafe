#!/bin/sh
# A tour on the fictional files in this folder. `make demo` runs it.
set -eu
cd "$(dirname "$0")"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export HITHERTO_DB="$scratch/demo.db"

step() { printf '\n# %s\n' "$1"; }
run() { printf '$ %s\n' "$1"; eval "$1"; }

step "A register of officers arrives in March 2024."
run 'hitherto import officers-march.csv --known 2024-03-01'
step "In June a correction comes: the chief executive had changed at New Year."
run 'hitherto import officers-june.csv --known 2024-06-01'
step "Who was chief executive on 1 February 2024?"
run 'hitherto at "Harbour Ferries" ceo 2024-02-01'
step "And what would we have answered in April?"
run 'hitherto at "Harbour Ferries" ceo 2024-02-01 --as-known 2024-04-15'
step "The whole succession."
run 'hitherto history "Harbour Ferries" ceo'

step "Remember three conversations, under their own dates."
run 'hitherto remember chat.jsonl'
step "Recall by meaning, and by time alone."
run 'hitherto recall "what is my dog called?" -k 2'
run 'hitherto recall "what did we discuss in April 2025?" -k 2'
step "The turns gave dated facts. In April the employer was one; a later turn superseded it."
run 'hitherto facts --as-of 2025-04-01'
run 'hitherto recall "where do I work?" --budget 60'
step "Why is that believed, and what did it replace?"
run 'hitherto explain "where do I work?"'
