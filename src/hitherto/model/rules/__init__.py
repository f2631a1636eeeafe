"""Datalog with stratified negation: its syntax, and the joins that both of its evaluators use."""
