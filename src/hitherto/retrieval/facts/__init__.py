"""Facts at read time: what is believed, which of it a query asks for, how salient it is, and in what order."""
