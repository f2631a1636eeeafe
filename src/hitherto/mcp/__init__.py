"""The door for agents: a few tools over the Model Context Protocol, on stdio or streamable HTTP."""
