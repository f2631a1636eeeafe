"""Which Windows code page a file that is not Unicode was saved in.

A detector needs more text than a few accented names give it, so Western text is told by its spelling.
"""

import codecs
import re

from hitherto.errors import FileError, shown

_WESTERN = "cp1252"
_PAGES = [_WESTERN, *(f"cp125{n}" for n in (0, 1, 3, 4, 5, 6, 7)), "cp932", "gb18030", "cp949", "big5"]
_SAMPLE_WORDS = 2000
_WORD_BYTES = 200
_WORD_WITH_ACCENTS = re.compile(rb"(?<![@-~\x80-\xff])[@-~]*+[\x80-\xff][@-~\x80-\xff]*+")
# What the text of other code pages looks like when it is read as Western.
_NOT_WESTERN = re.compile(
    r"""
    # Other scripts.
    [^@-~]{4} | ^[^A-Za-z]*[À-ÿ]{2}[^A-Za-z]*$ | [\ufffdƒ†‡ˆ‰˜¢¤¦¨¬¯¸¶]
    # The Western pages of the Mac and of DOS.
    | [a-zß-ÿ][À-ÞŠŽŸŒ‘] | [A-Za-z][‚„•‹›™ŠŽŸ][a-z]
    # Central European and Baltic.
    | [A-Za-zÀ-ÿ][£¥§±³¹¼½¾¿¡×÷©®°][A-Za-zÀ-ÿ] | [£¥¼¾³][A-Za-zÀ-ÿ]{2} | [a-z]{2}[³¹¾]
    | ñ[^aeiouáéíóúü] | iæ$ | [ìò][a-z] | õ[^e] | ^[Èè][a-z] | ø.*[áí] | [œŒ][^iu] | [a-z]š[a-z]
    # Turkish, unless it is Icelandic.
    | [ðýþÐÝÞ]
    """,
    re.VERBOSE,
)
_WESTERN_SHARE = 0.9
_LEAST_CONFIDENCE = 0.05
_LEAST_LEAD = 1.5


def guess_code_page(name: str, sample: bytes) -> str:
    """The code page of `sample`. Raises where the evidence is thin, and shows the likely readings."""
    found = (word[:_WORD_BYTES] for word in _WORD_WITH_ACCENTS.findall(sample))
    words = list(dict.fromkeys(found))[:_SAMPLE_WORDS]
    odd = [word for word in words if _NOT_WESTERN.search(word.decode(_WESTERN, errors="replace"))]
    western_share = 1 - len(odd) / len(words)
    if western_share > _WESTERN_SHARE:
        return _WESTERN
    ranked = _ranked(b" ".join(words))
    best = next(iter(ranked), _WESTERN)
    first, second, *_ = *ranked.values(), 0.0, 0.0
    if first >= max(_LEAST_CONFIDENCE, _LEAST_LEAD * second) and (best != _WESTERN or western_share > 0.5):
        return best
    readings = (
        f"{shown(odd[0].decode(page, errors='replace'))} with --encoding {page}"
        for page in dict.fromkeys([*list(ranked)[:2], _WESTERN, "mac_roman", "cp850"])
    )
    raise FileError(
        f"{name} is not UTF-8, and its encoding can't be told. One word reads {'; '.join(readings)}. "
        "Name the right one, or save the file as UTF-8.",
        "bad_encoding",
    )


def _ranked(text: bytes) -> dict[str, float]:
    """The detector's confidence in each page, best first. Pages that give the same text count once."""
    import chardet

    pages: dict[str, str] = {}
    ranked = {}
    for found in chardet.detect_all(text, ignore_threshold=True, include_encodings=_PAGES):
        if found["encoding"]:
            page = codecs.lookup(found["encoding"]).name
            reading = text.decode(page, errors="replace")
            if reading == text.decode(_WESTERN, errors="replace"):
                page = _WESTERN
            if pages.setdefault(reading, page) == page and page not in ranked:
                ranked[page] = found["confidence"]
    return ranked
