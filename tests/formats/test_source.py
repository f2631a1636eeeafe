import gzip
import io

import pytest

from hitherto import limits
from hitherto.errors import FileError, InvalidInput
from hitherto.formats import source as source_module
from hitherto.formats.source import open_source

TEXT = "entity,relation,value\nZoë Müller,city,São Paulo\n"


def text_of(data, **options):
    with open_source(io.BytesIO(data), **options) as source:
        return "".join(source.lines())


def failure(data, **options):
    with pytest.raises(FileError) as caught:
        text_of(data, **options)
    return caught.value


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_unicode_is_told_with_or_without_its_mark(encoding, mark):
    assert text_of((mark + TEXT).encode(encoding)) == TEXT


@pytest.mark.parametrize(
    ("page", "text"),
    [
        ("cp1252", "Zoë Müller,Café – “Nord” €5,O’Brien"),
        ("cp1250", "Lech Wałęsa,Łódź,Gdańsk,Antonín Dvořák,Świętokrzyskie"),
        ("cp1251", "Иван Петров,работает,Москва"),
        ("cp1253", "Γιώργος Παπαδόπουλος,Θεσσαλονίκη"),
        ("cp932", "山田太郎,トヨタ自動車"),
        ("gbk", "张伟,中国银行,上海市"),
        ("cp949", "김민수,삼성전자,부산"),
    ],
)
def test_a_windows_code_page_is_told_from_its_words(page, text):
    assert text_of(f"entity\n{text}\n".encode(page)) == f"entity\n{text}\n"


def test_a_code_page_that_cannot_be_told_stops_and_shows_the_readings():
    error = failure(TEXT.encode("mac_roman"))
    assert error.code == "bad_encoding"
    assert "with --encoding mac_roman" in error.message
    assert text_of(TEXT.encode("mac_roman"), encoding="mac_roman") == TEXT


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_may_come_long_after_the_start(encoding):
    text = "a,b,c\n" * 200_000 + "a,b,Café"
    assert text_of(text.encode(encoding)) == text


def test_a_bad_byte_in_utf8_is_named_by_its_line():
    assert "line 3" in failure(TEXT.encode() + b"a,b,\xff\n").message


@pytest.mark.parametrize("name", ["klingon", "hex"])
def test_an_unknown_encoding_is_refused(name):
    with pytest.raises(InvalidInput, match="no encoding"):
        text_of(b"a", encoding=name)


def test_gzip_is_told_by_its_bytes_even_when_they_come_one_at_a_time():
    class Trickle(io.BytesIO):
        def read(self, size):
            return super().read(min(size, 1))

    with open_source(Trickle(gzip.compress(TEXT.encode("utf-16")))) as source:
        assert "".join(source.chunks()) == TEXT


def test_a_cut_gzip_file_is_an_error():
    assert failure(gzip.compress(TEXT.encode())[:-9]).code == "bad_gzip"


def test_a_workbook_is_named_as_one():
    assert "workbook" in failure(b"PK\x03\x04\x14\0").message


@pytest.mark.parametrize("block", [1, 2, 3, 5])
def test_lines_end_only_at_line_ends_wherever_a_block_ends(monkeypatch, block):
    monkeypatch.setattr(source_module, "_BLOCK_BYTES", block)
    lines = ["a\r\n", "\r\n", "é\u2028b\x0c\r", "c\n", "d\r", "last"]
    with open_source(io.StringIO("".join(lines), newline="")) as source:
        assert list(source.lines()) == lines


def test_an_endless_line_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "LINE_CHARS", 100)
    assert "line 2" in failure(b"a\n" + b"x" * 101).message


def test_progress_ends_at_the_size_of_the_file(tmp_path):
    path = tmp_path / "facts.csv"
    path.write_bytes(b"a\n" * 300_000)
    calls = []
    with open_source(path, progress=lambda *call: calls.append(call)) as source:
        list(source.chunks())
    assert calls[0][0] < 600_000
    assert calls[-1] == (600_000, 600_000)


@pytest.mark.parametrize(("name", "code"), [("absent.csv", "no_file"), (".", "unreadable_file")])
def test_a_path_that_cannot_be_read_is_a_file_error(tmp_path, name, code):
    with pytest.raises(FileError) as caught, open_source(tmp_path / name):
        pass
    assert caught.value.code == code
