"""Words to plans, in `english`, and plans to answers, which know no store and ask through `reads.Reads`."""
