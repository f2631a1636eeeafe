"""Pure values and rules: instants, assertions, resolution. No database, clock or model."""
