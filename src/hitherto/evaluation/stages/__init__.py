"""A scorer for each stage that a key can judge.

Each locates its records by where they came from and by what earlier stages made of them, never by the field
that it scores. So a stage that does nothing, or too much, is located as before and found wrong.
"""
