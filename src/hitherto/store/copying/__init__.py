"""Copies a whole store to another, whatever their back ends, in steps that a later run goes on from."""
