"""Bad input for each parser that the project wrote: `fuzz` looks for crashes, and `growth` for slowness."""
