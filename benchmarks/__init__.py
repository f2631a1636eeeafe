"""Lanes that measure hitherto beside a floor and its peers. They are not part of the wheel."""
