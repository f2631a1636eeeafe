#!/bin/sh
# Makes a Git repository in the new folder $1, with a decision record that was revised once.
set -eu
mkdir "$1" "$1/docs"
cd "$1"
git -c init.defaultBranch=main init -q

commit() {
    cat > docs/queue.md <<END
# Job queue

status:: accepted
broker:: [[$2]]

## Why

Mail and invoices are sent in the background, so that checkout stays quick.

## Failures

$3
END
    git add docs
    GIT_AUTHOR_DATE=$1 GIT_COMMITTER_DATE=$1 git -c user.name=Example -c user.email=example@example.org \
        -c commit.gpgsign=false commit -qm "Queue jobs in $2"
}

commit 2025-03-03T10:00:00Z Redis "A failed job is dropped."
commit 2025-06-02T10:00:00Z PostgreSQL "A failed job is tried five times, then kept for a person to look at."
