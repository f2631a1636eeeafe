"""Facts at read time: what is believed, what a query asks for, and how that fades and ranks."""
