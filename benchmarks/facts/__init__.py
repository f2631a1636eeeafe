"""How well talk becomes facts: on single sentences, and on whole conversations through `recall`."""
