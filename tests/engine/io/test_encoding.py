import pytest

from swarmscope.engine.io.text import read_grid, read_head, read_sheet, read_text
from swarmscope.engine.io.text.encoding import decode

CLASSES = [
    ("cp1252", "Störung", "unauffällig"),
    ("cp1252", "témoin", "lésion"),
    ("cp1252", "niño", "cáncer"),
    ("cp1252", "umidità", "età"),
    ("cp1251", "Норма", "Опухоль"),
    ("cp1251", "да", "нет"),
    ("cp1250", "łagodny", "złośliwy"),
    ("cp1250", "žena", "léčba"),
    ("cp1250", "nő", "férfi"),
    ("cp1253", "υγιής", "ασθενής"),
    ("cp1254", "sağlıklı", "tümör"),
    ("cp1257", "gerybinė", "vėžys"),
    ("cp932", "正常", "腫瘍"),
    ("gbk", "对照", "肿瘤"),
    ("cp950", "對照", "腫瘤"),
    ("cp949", "정상", "종양"),
    ("utf-16-be", "正常", "Опухоль"),
]


@pytest.mark.parametrize(("encoding", "first", "second"), CLASSES)
def test_class_names_in_a_short_sheet(tmp_path, encoding, first, second):
    text = f"file;label\r\n{first}\\1.edf;{first}\r\nb.edf;{second}\r\n"
    (path := tmp_path / "labels.csv").write_bytes(text.encode(encoding))
    assert read_sheet(path).rows == [[f"{first}\\1.edf", first], ["b.edf", second]]


@pytest.mark.parametrize(("encoding", "first", "second"), CLASSES)
def test_two_words_far_down_among_numbers(tmp_path, encoding, first, second):
    labels = ["other"] * 3000 + [first, second]
    text = "label,T (°C)" + ",x" * 19 + "".join(f"\n{label}" + ",-1.5e-3" * 20 for label in labels)
    (path := tmp_path / "table.csv").write_bytes(text.encode(encoding))
    grid = read_grid(path)
    assert (grid.names[1], grid.column(0)) == ("T (°C)", labels)


@pytest.mark.parametrize("name", ["Fp1 (µV)", "Fp1_µV", "µV", "Phase °", "cm-¹", "mm²", "±1", "a – b", "“x”"])
def test_units_are_no_sign_of_a_language(tmp_path, name):
    text = f"time,{name},{name}\n1,2,3\n"
    (path := tmp_path / "table.csv").write_bytes(text.encode("cp1252"))
    assert read_text(path) == read_head(path) == text


@pytest.mark.parametrize(
    ("encoding", "word"),
    [
        ("cp1252", "naïve"),
        ("cp1252", "IL-1ß"),
        ("cp932", "正常\n腫瘍"),
        ("cp1252", "patiënt"),
        ("cp1252", "léger\nsévère"),
        ("cp1251", "ЗДОРОВ\nБОЛЕН"),
    ],
)
def test_a_word_or_two_that_other_code_pages_could_spell(encoding, word):
    assert decode(f"label\n{word}\n".encode(encoding)) == f"label\n{word}\n"
