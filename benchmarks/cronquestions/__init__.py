"""The CronQuestions lane: one plan over interchangeable stores. See docs/store-benchmarks.md."""
