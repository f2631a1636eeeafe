"""Time in English words: "last Saturday", "since 2021", "for three years"."""

from hitherto.text.times.find import find_durations, find_times
from hitherto.text.times.phrases import DurationPhrase, TimePhrase

__all__ = ["DurationPhrase", "TimePhrase", "find_durations", "find_times"]
