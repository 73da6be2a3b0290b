"""Groups and batches are found from the data, however the samples are named."""

from dataclasses import replace

import numpy as np
import pytest
from made_eeg import brain, raw_edf

from swarmscope import engine
from swarmscope.app.cli import main
from swarmscope.engine.data.names import id_key
from swarmscope.engine.store.v1.groups import with_guessed_groups
from swarmscope.engine.workflow import grouping
from swarmscope.engine.workflow.grouping import group_members, source_choices, unidentified
from swarmscope.engine.workflow.provenance import labelling

PEOPLE, TAKES, WIDTH = 24, 3, 30
ROWS = [(person, take) for person in range(1, PEOPLE + 1) for take in range(1, TAKES + 1)]
PERSON, TAKE = np.array(ROWS).T
SERIAL = np.random.default_rng(1).permutation(len(ROWS)).tolist()
COIN = ["ill" if person % 2 else "well" for person in PERSON]


def measured(by=PERSON, likeness=2.0):
    rng = np.random.default_rng(0)
    return likeness * rng.normal(size=(by.max() + 1, WIDTH))[by] + rng.normal(size=(len(ROWS), WIDTH))


def cells(pattern):
    return [
        pattern.format(
            p=person,
            t=take,
            n=serial,
            abc="abc"[take - 1],
            who="qx" + chr(96 + person),
            Who=chr(64 + person) + "é",
        )
        for (person, take), serial in zip(ROWS, SERIAL, strict=True)
    ]


def table(folder, columns, values=None, labels=COIN, **options):
    values = measured() if values is None else values
    columns = {**columns, "label": labels} | {f"g{at}": own.round(3) for at, own in enumerate(values.T)}
    rows = [columns, *zip(*columns.values(), strict=True)]
    (folder / "t.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in rows), encoding="utf-8")
    return engine.load(folder / "t.csv", **options)


def spectra(folder, names, values=None, **options):
    axis = np.arange(400.0, 1600, 4)
    bands = np.exp(-(((axis - np.linspace(450, 1550, WIDTH)[:, None]) / 10) ** 2))
    for name, label, own in zip(names, COIN, measured() if values is None else values, strict=True):
        (folder / label / name).parent.mkdir(parents=True, exist_ok=True)
        np.savetxt(folder / label / f"{name}.txt", np.column_stack([axis, 10 * (own + 12) @ bands + 50]))
    return engine.load(folder, kind="raman", **options)


def found(dataset):
    return grouping.with_found_groups(dataset, 1, engine.Monitor())


def sizes(dataset):
    return sorted(len(names) for names, _ in group_members(found(dataset)).values())


def is_by_person(dataset):
    groups = [sample.group for sample in found(dataset).samples]
    return len(set(groups) - {None}) == len(set(zip(groups, PERSON, strict=True))) == PEOPLE


@pytest.mark.parametrize(
    "columns",
    [
        {"Specimen ID": cells("S{n}"), "MRN": cells("88{p}")},
        {"scan_id": cells("{n}"), "PID": cells("{p}")},
        {"patient": [("P{}", "p{:03}", "P-{}")[take - 1].format(person) for person, take in ROWS]},
        {"patient": [f"P{person}" * (take == 1) for person, take in ROWS]},
        {"sample": cells("T{p}{abc}")},
        {"sample": cells("{n}"), "barcode": cells("TCGA-A1-{who}-0{t}A-{n}")},
        {"Kuh": cells("{who}"), "session": cells("v{n}")},
    ],
    ids=lambda columns: "+".join(columns),
)
def test_people_are_found_in_columns(tmp_path, columns):
    data = table(tmp_path, columns)
    assert is_by_person(data)
    assert unidentified(found(data)) == 0


@pytest.mark.parametrize(
    "pattern",
    ["202{t}/{who}", "P{p:02}_{abc}", "10{p}{abc}", "{who} {t}", "{who}/{n}", "{n}-{who}-v{t}", "{p}{t}"],
)
def test_people_are_found_in_names_and_folders(tmp_path, pattern):
    data = spectra(tmp_path, cells(pattern))
    assert (sizes(data), unidentified(found(data))) == ([TAKES] * PEOPLE, 0)


@pytest.mark.parametrize(
    "patterns",
    [
        ["{t}{p:03}"],
        ["202301{n:02}7{p:02}3"],
        ["pre{who}ann", "post{who}ann", "late{who}ann"],
        ["7{p:02}_before", "after_7{p:02}", "take 3 7{p:02} new"],
        ["Zoé{Who}Pre", "Zoé{Who}Après", "Zoé{Who}Tard"],
    ],
    ids=lambda patterns: patterns[0],
)
def test_an_id_is_found_where_nothing_sets_it_off(tmp_path, patterns):
    names = [cells(patterns[at % len(patterns)])[at] for at in range(len(ROWS))]
    assert is_by_person(table(tmp_path, {"sample": names}))


def test_the_order_of_a_persons_names_does_not_count(tmp_path):
    first, last = ["Ann", "Bo", "Cy", "Di"], ["Roe", "Lee", "Kim", "Ito", "Paz", "Fox"]
    pairs = [(first[person % 4], last[(person - 1) // 4]) for person in PERSON]
    names = [f"{' '.join(pair[:: (-1) ** take])} {take}" for pair, take in zip(pairs, TAKE, strict=True)]
    assert is_by_person(table(tmp_path, {"sample": names}))


@pytest.mark.parametrize("numbers", [PERSON + TAKE / 10, 10 * PERSON + TAKE], ids=["1.1", "11"])
def test_the_last_digit_of_a_number_may_count_the_takes(tmp_path, numbers):
    data = table(tmp_path, {"sample": cells("s{n}"), "Tier": numbers})
    assert is_by_person(data)
    assert "Tier" not in found(data).samples[0].content.matrix.features


def test_a_number_that_names_people_is_found_amid_measurements(tmp_path):
    values = np.hstack([measured(), PERSON[:, None] * 37 % 100, measured()])
    assert is_by_person(table(tmp_path, {}, values))


def test_an_age_keeps_people_together_but_names_nobody(tmp_path):
    data = found(table(tmp_path, {"age": 40 + PERSON // 2}))
    assert (data.grouping, unidentified(data)) == ("the column 'age'", len(ROWS))
    assert "age" in data.samples[0].content.matrix.features


def test_a_word_for_unknown_names_nobody(tmp_path):
    data = table(tmp_path, {"patient": [f"P{own}" if own > 6 else "unbekannt" for own in PERSON]})
    assert unidentified(found(data)) == 6 * TAKES


def test_replicates_are_known_by_their_reference_value(tmp_path):
    data = table(tmp_path, {}, labels=(PERSON * 1.37).round(2), target="label")
    assert is_by_person(data)
    assert unidentified(found(data)) == len(ROWS)


def test_a_few_people_are_groups_though_some_were_measured_once(tmp_path):
    person = np.where(np.arange(len(ROWS)) < 68, PERSON % 4, np.arange(len(ROWS)) - 64)
    names = [f"qx{chr(97 + own)}_{serial}" for own, serial in zip(person, SERIAL, strict=True)]
    data = table(tmp_path, {"sample": names}, measured(person), person % 2)
    assert sizes(data) == sorted(np.bincount(person))


def test_a_few_numbered_people_are_held_out_as_a_batch(tmp_path):
    data = found(table(tmp_path, {"Vp": 1 + PERSON % 8}, measured(PERSON % 8)))
    assert list(data.samples[0].batches) == ["Vp"]


@pytest.mark.parametrize(
    ("title", "shifted", "agreement", "is_batch"),
    [("sex", 3, 0.5, False), ("smoker", 3, 0.75, False), ("site", 3, 0.5, True), ("Labor", 10, 0.75, True)],
)
def test_a_trait_is_no_batch(tmp_path, title, shifted, agreement, is_batch):
    rng = np.random.default_rng(0)
    labels = np.arange(200) % 2
    own = np.where(rng.random(200) < agreement, labels, 1 - labels)
    values = rng.normal(size=(200, 10)) + 3 / shifted**0.5 * own[:, None] * (np.arange(10) < shifted)
    data = found(table(tmp_path, {title: np.array(["u", "v"])[own]}, values, labels))
    assert list(data.samples[0].batches) == [title] * is_batch


@pytest.mark.parametrize("title", ["RID", "Tier"])
def test_a_number_that_names_people_is_no_feature(tmp_path, title):
    data = table(tmp_path, {title: 7919 * PERSON % 1000})
    assert is_by_person(data)
    assert engine.train(data, method="svm").features.names == tuple(f"g{at}" for at in range(WIDTH))


def test_whole_measurements_stay_features(tmp_path):
    level = np.random.default_rng(3).integers(0, 20, len(ROWS))
    data = table(tmp_path, {"score": level}, measured(likeness=0) + level[:, None] / 3)
    assert sizes(data) == []
    assert "score" in engine.train(data, method="svm").features.names


def test_coin_tosses_end_at_chance(tmp_path):
    def accuracy(toss, group=None):
        labels = np.array(["ill", "well"])[np.random.default_rng(toss).permutation(PEOPLE)[PERSON - 1] % 2]
        data = table(tmp_path, {"sample": cells("T{p}{abc}")}, labels=labels, group=group)
        return engine.train(data, method="svm").figures.accuracy.value

    assert np.mean(list(map(accuracy, range(4)))) < 0.62
    assert accuracy(0, "none") > 0.95


def test_meaningless_values_group_nothing(tmp_path):
    rng = np.random.default_rng(2)
    columns = {f"note{at}": [f"v{own}" for own in rng.integers(0, at, len(ROWS))] for at in range(2, 40)}
    data = found(table(tmp_path, {"sample": cells("s{n:03}"), **columns, "copy": COIN}, measured(likeness=0)))
    assert [each.source for each in data.findings if each.role] == []
    assert (data.grouping, unidentified(data)) == ("", len(ROWS))


def test_a_person_may_have_one_sample_in_each_class(tmp_path):
    assert is_by_person(table(tmp_path, {"sample": cells("{who}_{n}")}, labels=cells("{abc}")))


def test_a_running_number_that_follows_a_drift_in_each_class_is_no_id(tmp_path):
    drift = np.cumsum(np.random.default_rng(4).normal(0, 0.3, (PEOPLE, WIDTH)), axis=0)[PERSON - 1]
    data = table(tmp_path, {"sample": cells("{abc}{p:03}")}, drift + measured(likeness=0), cells("{abc}"))
    assert sizes(data) == []


def test_a_few_people_within_the_classes_are_groups(tmp_path):
    names = [
        f"{['ash', 'elm', 'oak'][person % 3]}/{serial}" for person, serial in zip(PERSON, SERIAL, strict=True)
    ]
    assert sizes(spectra(tmp_path, names, measured(PERSON % 6))) == [12] * 6


def test_labels_may_be_a_quantity(tmp_path):
    assert is_by_person(table(tmp_path, {"sample": cells("{who}_{n}")}, labels=PERSON * 1.5, target="label"))


def test_few_values_make_a_batch_and_a_session_always_does(tmp_path):
    site = np.array(SERIAL) % 3
    columns = {"Ort": [f"site {own}" for own in site], "session": cells("day {t}"), "patient": cells("{p}")}
    data = found(table(tmp_path, columns, measured() + measured(site)))
    assert is_by_person(data)
    assert data.samples[1].batches == {"session": "day 2", "Ort": f"site {site[1]}"}


def test_a_subtype_is_no_group(tmp_path):
    subtype = PERSON % 6
    data = found(table(tmp_path, {"stage": [f"s{own}" for own in subtype]}, measured(subtype)))
    assert (sizes(data), list(data.samples[0].batches)) == ([], ["stage"])


def test_copies_are_joined_but_name_nobody(tmp_path):
    for sample in spectra(tmp_path, cells("{n}"), measured(likeness=0)).samples:
        copy = sample.path.with_name(f"{int(sample.path.stem) + 500}.csv")
        np.savetxt(copy, np.loadtxt(sample.path), "%.1f", ",")
    data = found(engine.load(tmp_path, kind="raman"))
    assert (sizes(data), data.grouping) == ([2] * len(ROWS), "near-duplicates")
    assert unidentified(data) == 2 * len(ROWS)


def test_groups_by_hand_are_joined_in_and_hide_nothing(tmp_path):
    def edited(data):
        own = [replace(s, group="twins") if at in (0, 6) else s for at, s in enumerate(data.samples)]
        return found(replace(data, samples=tuple(own)))

    data = edited(table(tmp_path, {"sample": cells("T{p}{abc}")}))
    assert sizes(data) == [3] * (PEOPLE - 2) + [6]
    assert group_members(data)[data.samples[0].group][1] == [
        "the groups given by hand",
        "piece 2 of the name",
    ]
    assert unidentified(edited(table(tmp_path, {"sample": cells("s{n}")}))) == len(ROWS) - 2


def test_a_name_in_the_header_groups_under_new_codes_and_is_never_shown(tmp_path):
    for at in range(16):
        name = f"Roebuck_{'abcdefgh'[at // 2]}nn"
        digits = np.round(brain(8, 1, seed=at).reshape(8, -1))
        path = tmp_path / "ab"[at // 8] / f"{SERIAL[at]}.edf"
        raw_edf(path, [("Cz", "uV", digits)], patient=f"E7031{at} X X {name}")
    data = found(engine.load(tmp_path))
    assert (sizes(data), data.grouping) == ([2] * 8, "the patient name in the file headers")
    shown = str([data.findings, group_members(data), source_choices(data), data.samples[0].batches]).lower()
    origin = data.samples[0].origin
    assert [own for own in ("roebuck", "e7031", origin, *origin.fields.values()) if own in shown] == []


def test_marked_recordings_are_grouped_without_labels(tmp_path):
    for person, take in ROWS[: 12 * TAKES]:
        gains = np.random.default_rng(person).uniform(0.3, 3, 4)
        values = gains[:, None] * brain(30, 4, seed=10 * person + take, seizures=[(20, 8)])
        notes = [f"+{at}\x14\x14".encode() + b"\0+20\x158\x14seizure\x14" * (at == 20) for at in range(30)]
        signals = [
            (n, "uV", own.round().reshape(30, -1))
            for n, own in zip(["C3", "C4", "O1", "O2"], values, strict=True)
        ]
        raw_edf(tmp_path / f"K{person}{'abc'[take - 1]}.edf", signals, notes)
    assert sizes(engine.load(tmp_path)) == [TAKES] * 12


@pytest.mark.parametrize(
    ("source", "first", "count"),
    [
        ("folder:2", "2021", 3),
        ("folder:-2", "ill", 2),
        ("file", "ill/2021/AD01_a_left.txt", 72),
        ("name:1", "AD01", 24),
        ("name:1..2", "AD01_a", 72),
        ("name:-2", "a", 3),
        ("name:piece2", "01", 24),
        ("name:char1..3", "AD0", 3),
    ],
)
def test_groups_and_labels_can_be_chosen(tmp_path, source, first, count):
    data = found(spectra(tmp_path, cells("202{t}/AD{p:02}_{abc}_left"), group=source))
    assert (data.samples[0].group, len(sizes(data)), unidentified(data)) == (first, count, 0)
    labelled = engine.load(tmp_path, kind="raman", label=source)
    assert (labelled.samples[0].label, len(labelled.label_counts())) == (first, count)


def test_every_listed_choice_loads_and_a_wrong_one_is_refused(tmp_path, capsys):
    data = table(
        tmp_path, {"sample": cells("s{n}"), "code": cells("{who}-{t}"), "Tier": 7919 * PERSON % 1000}
    )
    choices = {each.source: each for each in source_choices(data)}
    assert choices["code:1"].examples == ("qxa", "qxb", "qxc", "qxd")
    for source, choice in choices.items():
        assert [each.group for each in engine.load(tmp_path / "t.csv", group=source).samples] == choice.values
    assert main(["train", str(tmp_path / "t.csv"), "--group", "folder:3"]) == 2
    assert "no sample has folder level 3" in capsys.readouterr().err


def test_a_model_is_evaluated_on_labels_from_the_same_part_of_the_name(tmp_path):
    first = spectra(tmp_path / "a", cells("{abc}_{p}"), measured(TAKE), label="name:1")
    model = engine.train(first, method="svm").model
    noise = np.random.default_rng(5).normal(0, 0.5, (len(ROWS), WIDTH))
    spectra(tmp_path / "b", cells("{abc}_{p}"), measured(TAKE) + noise)
    assert engine.evaluate(model, tmp_path / "b").class_counts == (24, 24, 24)


def test_the_result_is_remembered_and_has_its_evidence(tmp_path):
    data = table(tmp_path, {"Kuh": cells("{who}")})
    assert found(data) is found(data) is found(found(data))
    first = found(data).findings[0]
    assert (first.source, first.role, first.count, first.evidence.share) == ("Kuh", "group", PEOPLE, 1)
    assert first.evidence.chance == pytest.approx(2 / 35)


def test_ids_are_compared_as_people_mean_them():
    assert len({id_key(each) for each in ("P1", "p001", "P-1", "P 01")}) == 1
    assert len({id_key(each) for each in ("COV+_01", "COV-_01", "0.5", "0.05", "1_12", "11_2")}) == 6


def test_groups_that_an_earlier_version_guessed_can_be_hashed_again(tmp_path):
    data = spectra(tmp_path, cells("P{p:02}_{abc}"))
    former = tuple(replace(each, group=f"P{int(each.path.stem[1:3])}") for each in data.samples)
    assert labelling(replace(data, samples=former)) in map(labelling, with_guessed_groups(data))
