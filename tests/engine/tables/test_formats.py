import gzip
import io
import random
from collections import Counter

import numpy as np
import pytest
from scipy.io import savemat

from swarmscope.engine.base.errors import InputError
from swarmscope.engine.data.dataset import ReadOptions
from swarmscope.engine.tables.kind import KIND
from swarmscope.engine.workflow.loading import load

VALUES = [[1.5, 0], [2, np.nan], [3, 6], [-4, 8]]
BODY = "g1\t{0}1.5\t2\t3\t-4\ng2\t{0}0\t{1}\t6\t8\n"
CLS = "4 2 1\n# ill well\n0 1 0 1\n"
ARFF = """% a comment
@RELATION study
@attribute sample string
@attribute 'g1' REAL
@attribute g2 numeric
@attribute state {'ill', well}

@data
"""


def soft_sample(number, state, values):
    return (
        f"^SAMPLE = GSM{number}\n!Sample_title = t{number}\n!Sample_characteristics_ch1 = Disease: {state}\n"
        f"!sample_table_begin\nID_REF\tVALUE\tCALL\n{values}!sample_table_end\n"
    )


def matlab(**variables):
    savemat(file := io.BytesIO(), variables)
    return file.getvalue()


STATES, GENES = np.array(["ill", "well"] * 2, dtype=object), np.array(["g1", "g2"], dtype=object)
FILES = {
    "a.gct": "#1.2\n2\t4\nName\tDescription\ta\tb\tc\td\n" + BODY.format("na\t", ""),
    "b.gct": "#1.3\n2\t4\t1\t2\nid\tsymbol\ta\tb\tc\td\nage\tna\t5\t9\t7\t3\ntype\tna\till\twell\till\twell\n"
    + BODY.format("7157\t", "NA"),
    "dense.arff": ARFF + "'a, 1',1.5,0,ill\nb,2,?,'well'\n% skip\nc, 3, 6, ill, {2}\nd,-4,8,well\n",
    "sparse.arff": ARFF + "{0 a, 1 1.5}\n{0 b,1 2,2 ?,3 well}\n{0 c,1 3,2 6}\n{0 d,1 -4,2 8,3 well}\n",
    "GSE1_series_matrix.txt": '!Series_title\t"A study"\n\n!Sample_title\t"a"\t"b"\t"c"\t"d"\n'
    '!Sample_characteristics_ch1\t"sex: F"\t"disease state: well"\t"sex: M"\t"sex: M"\n'
    '!Sample_characteristics_ch1\t"disease state: ill"\t"sex: F"\t"disease state: ill"\t"disease state: well"\n'
    '!series_matrix_table_begin\n"ID_REF"\t"GSM1"\t"GSM2"\t"GSM3"\t"GSM4"\n'
    + BODY.format("", "null")
    + "!series_matrix_table_end\n",
    "GDS1.soft": "^DATASET = GDS1\n"
    "^SUBSET = 1\n!subset_description = ill\n!subset_sample_id = GSM1,GSM3\n!subset_type = agent\n"
    "^SUBSET = 2\n!subset_description = well\n!subset_sample_id = GSM2,GSM4\n!subset_type = agent\n"
    "!dataset_table_begin\nID_REF\tIDENTIFIER\tGSM1\tGSM2\tGSM3\tGSM4\n"
    + BODY.format("TP53\t", "null")
    + "!dataset_table_end\n",
    "GSE1_family.soft": "^SERIES = GSE1\n"
    + soft_sample(1, "ill", "g1\t1.5\tP\ng2\t0\tA\n")
    + soft_sample(2, "well", "g1\t2\tP\n")
    + soft_sample(3, "ill", "g2\t6\tP\ng1\t3\tA\n")
    + soft_sample(4, "well", "g1\t-4\tP\ng2\t8\tP\n"),
    "rows.mat": matlab(X=VALUES, Y=STATES, genes=GENES),
    "columns.mat": matlab(study={"expression": np.transpose(VALUES), "labels": STATES, "names": GENES}),
}
FILES = {name: data if isinstance(data, bytes) else data.encode() for name, data in FILES.items()}


@pytest.mark.parametrize("name", [*FILES, "a.gct.gz", "GSE1_series_matrix.txt.gz"])
def test_each_format(tmp_path, name):
    data = FILES[name.removesuffix(".gz")]
    (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
    (tmp_path / "a.cls").write_text(CLS)
    dataset = load(tmp_path / name)
    matrix = dataset.samples[0].content.matrix
    assert ([sample.label for sample in dataset.samples], matrix.features) == (list(STATES), tuple(GENES))
    np.testing.assert_array_equal(matrix.values, VALUES)


@pytest.mark.parametrize("codes", ["0 1 0 1", "1 2 1 2", "ill well ill well", "x\ty\nx\ty"])
def test_cls_codes_by_option_and_in_a_folder(tmp_path, codes):
    (tmp_path / "a.gct").write_bytes(FILES["a.gct"])
    (tmp_path / "other.cls").write_text(CLS.replace("0 1 0 1", codes))
    for dataset in (load(tmp_path), load(tmp_path / "a.gct", labels=tmp_path / "other.cls")):
        assert [sample.label for sample in dataset.samples] == list(STATES)


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("a.gct", "2\t4", "3\t4", "promises 3 rows of 4 samples, but it holds 2"),
        ("a.gct", "2\t4", "900000000\t900000000", "the limit is"),
        ("a.gct", "\t6", "\tsix", "Line 5, column 'c': 'six'"),
        ("dense.arff", "d,-4,8", "d,-4", "Line 13 has 3 values, but 4"),
        ("dense.arff", "8,well", "8,we", "'we' is not among"),
        ("GDS1.soft", "!dataset_table_end", "", "cut short"),
        ("GSE1_series_matrix.txt", BODY.format("", "null"), "", "supplementary file"),
    ],
)
def test_faults_are_named(tmp_path, name, old, new, message):
    (tmp_path / name).write_text(FILES[name].decode().replace(old, new))
    with pytest.raises(InputError, match=message):
        load(tmp_path / name)


def test_cls_of_another_length(tmp_path):
    (tmp_path / "a.gct").write_bytes(FILES["a.gct"])
    (tmp_path / "a.cls").write_text("3 2 1\n# a b\n0 1 0\n")
    with pytest.raises(InputError, match="3 labels, but the table has 4"):
        load(tmp_path)


@pytest.mark.parametrize("name", [*FILES, "rows.csv", "columns.csv"])
def test_damage_gives_samples_or_a_message(tmp_path, name):
    plain = {
        "rows.csv": b"sample,label,subject,g1,g2\na,x,1,1.5,0\nb,y,1,2,\nc,x,2,3,6\nd,y,2,-4,8\n",
        "columns.csv": b"gene\ta\tb\tc\td\nlabel\tx\ty\tx\ty\n" + BODY.format("", "").encode(),
    }
    data, rng = (FILES | plain)[name], random.Random(name)
    cases = [data[:end] for end in range(0, len(data), 3)]
    for _ in range(0 if name.endswith(".mat") else 120):
        changed = bytearray(data)
        for _ in range(rng.randrange(1, 5)):
            at = rng.randrange(len(changed))
            changed[at : at + rng.choice([0, 1, 9])] = rng.choice(
                [b"", *(bytes([c]) for c in b"\t\n,'\"{}!^#9x ")]
            )
        cases.append(bytes(changed))
    refused = 0
    for case in cases:
        (path := tmp_path / name).write_bytes(case)
        assert 0 <= KIND.recognise(path) <= 1
        try:
            samples = KIND.read((path,), ReadOptions())
            assert len(list(KIND.export(samples).rows)) >= len(samples) > 0
        except InputError:
            refused += 1
    assert refused


@pytest.mark.parametrize(
    ("name", "shape", "first", "counts"),
    [
        ("leukemia_golub.csv.gz", (72, 7129), -342, {"ALL": 47, "AML": 25}),
        ("colon_alon.csv.gz", (62, 2000), 8589.42, {"tumour": 40, "normal": 22}),
        ("breast_west.csv.gz", (49, 7129), -0.2037354342, {"negative": 25, "positive": 24}),
        (
            "lung_bhattacharjee.csv.gz",
            (203, 1543),
            121.62,
            {"AD": 139, "SQ": 21, "COID": 20, "NL": 17, "SCLC": 6},
        ),
        ("brain_pomeroy.csv.gz", (40, 7129), -156, {"glioma": 10, "PNET": 6, "Normal": 4}),
        ("native/all_aml_train.gct", (38, 7129), -214, {"ALL": 27, "AML": 11}),
        ("native/brain_pomeroy.arff", (40, 7129), -156, {"glioma": 10, "PNET": 6, "Normal": 4}),
        ("native/glioma_nutt.mat", (50, 4434), 1.877947, {"1": 14, "2": 7, "3": 14, "4": 15}),
        ("native/breast_west_er_genes_in_rows.csv", (49, 1198), 15, {"ER+": 25, "ER-": 24}),
        ("native/brain_pomeroy42_genes_in_rows.csv", (42, 1379), 10, {"MD": 10, "PNET": 8, "Ncer": 4}),
        ("native/GDS507.soft.gz", (17, 22645), 4254, {"RCC": 9, "normal": 8}),
    ],
)
def test_public_tables(real_data, name, shape, first, counts):
    dataset = load(real_data / "tables" / name)
    values = dataset.samples[0].content.matrix.values
    assert (dataset.kind, len(dataset.samples), values.shape) == ("table", shape[0], shape)
    assert values[0, 0] == pytest.approx(first)
    assert Counter(counts) <= Counter(dataset.label_counts())
