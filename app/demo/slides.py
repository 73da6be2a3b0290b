"""Running a story through the real pipeline, and turning what comes of it into slides."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from ...engine.base.monitor import Monitor
from ...engine.eeg.alpha.maps import KohonenMaps
from ...engine.eeg.scanning.verdict import ScanVerdict
from ...engine.raman.rules.predictor import MixtureVerdict
from ...engine.raman.rules.run import RulesRun, limit_text
from ...engine.results.class_model import ClassModel
from ...engine.evaluation.comparison import Comparison
from ...engine.evaluation.run import Run
from ...engine.pipeline.verdict import CANNOT_JUDGE, Verdict
from ...engine.reporting.summaries import probability_text
from ...engine.workflow.classifying import classify
from ...engine.workflow.comparing import compare
from ...engine.workflow.loading import load
from ...engine.workflow.planning import method_named
from ...engine.workflow.sources import NEW_FOLDER
from ...engine.workflow.training import train
from ...widgets.replay.easel import Scene
from ...widgets.replay.film import Film, films_of
from ...widgets.replay.stage import scenes_of
from . import glimpses
from .charts import Answers, Bar, Bars, Heat, Traces, Units
from .files import demo_folder, request_of
from .narration import about_data, about_result, about_search, about_verdict
from .stories import Story

_STILL_SECONDS = 7.0
_FILM_SECONDS, _LEAD_IN, _LEAD_OUT = 10.0, 0.8, 2.2


@dataclass(frozen=True, eq=False)
class Slide:
    """It holds no Qt object: its scenes, with their cached pictures, live only while it shows."""

    story: Story
    step: str
    sentence: str
    scenes: Callable[[], list[Scene]]
    frames: int | None = None  # of its film, less one
    even: bool = False  # its scenes share the width equally

    @property
    def seconds(self) -> float:
        return _STILL_SECONDS if self.frames is None else _LEAD_IN + _FILM_SECONDS + _LEAD_OUT

    def moment(self, seconds: float) -> float:
        """The time that its scenes go by."""
        if self.frames is None:
            return seconds
        return self.frames * min(max((seconds - _LEAD_IN) / _FILM_SECONDS, 0), 1)


def perform(story: Story, monitor: Monitor) -> list[Slide]:
    """Simulate, read, train and classify. This is slow, and touches no widget."""
    simulating, reading, training, judging = monitor.split(2, 1, 6, 1)
    folder = demo_folder(story, simulating)
    dataset = load([folder], monitor=reading)
    if story.rivals:
        methods = (story.method, *story.rivals)
        comparison = compare(dataset, methods, request_of(story), repeats=1, monitor=training)
        return _race(story, comparison, {name: method_named(name, dataset.kind).title for name in methods})
    run = train(dataset, request_of(story), monitor=training)
    judged = classify(run.model, [folder / NEW_FOLDER], monitor=judging)
    verdicts, sample = judged.verdicts, judged.samples[0]
    seen, new = glimpses.of_data(dataset), sample and glimpses.of_new(sample, verdicts[0], dataset.kind)
    return [
        Slide(
            story,
            "Signal",
            about_data(story, dataset),
            lambda: [Traces(panel) for panel in seen] if isinstance(seen, list) else [Heat(seen)],
            even=True,
        ),
        _film_slide(story, run, films_of(run)[0]),
        Slide(story, "Result", about_result(story, run), lambda: _result(run)),
        Slide(
            story,
            "Verdict",
            about_verdict(verdicts[0], run),
            lambda: [Traces(new) if new else _all_verdicts(verdicts, run), _verdict(verdicts[0])],
        ),
    ]


def _film_slide(story: Story, record: Run | Comparison, film: Film) -> Slide:
    def scenes() -> list[Scene]:
        model = record.model if isinstance(record, Run) else None
        if isinstance(model, ClassModel) and isinstance(maps := model.classifier.predictor, KohonenMaps):
            return [*scenes_of(film), Units(maps.hits, model.classes)]
        return scenes_of(film)

    return Slide(story, "Search", about_search(story, record), scenes, film.end)


def _race(story: Story, comparison: Comparison, titles: dict[str, str]) -> list[Slide]:
    film = films_of(comparison)[0]
    film = replace(
        film, tracks=tuple(replace(each, name=titles[each.name], outcome="") for each in film.tracks)
    )
    shares = [each.mean("balanced_accuracy") for each in comparison.contenders]
    bars = [
        Bar(titles[each.method], share, f"{share:.1%}", code)
        for code, (each, share) in enumerate(zip(comparison.contenders, shares, strict=True))
    ]
    bars.sort(key=lambda bar: -bar.share)
    remark = "The search score only guides a search. Samples that it never saw decide the race."
    return [
        _film_slide(story, comparison, film),
        Slide(
            story,
            "Result",
            re.sub(r"\w+", lambda word: titles.get(word[0], word[0]), about_result(story, comparison)),
            lambda: [Bars("Held-out balanced accuracy", bars, remark=remark)],
        ),
    ]


def _result(run: Run) -> list[Scene]:
    if isinstance(run, RulesRun):
        bars = []
        for code, (name, score) in enumerate(zip(run.classes, run.scores, strict=True)):
            found, missed, alarms, clear = score.synthetic.cells
            text = f"{found + clear:,} of {found + missed + alarms + clear:,} right"
            limit = f"{name}, found down to {limit_text(score.detection_limit)}"
            bars.append(Bar(limit, (found + clear) / (found + missed + alarms + clear), text, code))
        return [Bars("Each rule on synthetic test mixtures", bars)]
    assert run.figures
    accuracy, guess = run.figures.accuracy, run.figures.majority_rate
    bars = [
        Bar("This model", accuracy.value, f"{accuracy.value:.0%}", 2),
        Bar("Always one answer", guess, f"{guess:.0%}", None),
    ]
    remark = f"The 95% interval is {accuracy.low:.0%} to {accuracy.high:.0%}."
    if not run.figures.beats_chance and run.search_score:
        bars.append(Bar("Search score, for contrast", run.search_score, f"{run.search_score:.0%}", 5))
        remark += " The search score is not an accuracy."
    return [Answers(run), Bars("Held-out accuracy", bars, f"{accuracy.value:.1%}", remark)]


def _verdict(verdict: Verdict) -> Scene:
    answer = (verdict.verdict or CANNOT_JUDGE).capitalize()
    bars = [
        Bar(name.capitalize(), share, probability_text(share), code)
        for code, (name, share) in enumerate(verdict.probabilities.items())
    ]
    if isinstance(verdict, MixtureVerdict):
        answer = ""
        bars = [
            Bar(each.name, each.proportion, f"{each.proportion:.0%}" if each.present else "absent", code)
            for code, each in enumerate(verdict.components)
        ]
    elif isinstance(verdict, ScanVerdict):
        bars = [
            Bar(f"At {each.onset:.0f} s", each.probability, probability_text(each.probability), 1)
            for each in verdict.candidates
        ]
    return Bars("Verdict", bars, answer, verdict.warnings[-1] if verdict.warnings else "")


def _all_verdicts(verdicts: Sequence[Verdict], run: Run) -> Scene:
    bars = [
        Bar(
            each.sample,
            each.probability or 0,
            f"{each.verdict or CANNOT_JUDGE} {probability_text(each.probability)}",
            run.classes.index(each.verdict) if each.verdict else None,
        )
        for each in verdicts
    ]
    return Bars("New samples, with the truth in brackets", bars)
