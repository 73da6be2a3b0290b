"""Running a story through the real pipeline, and turning what comes of it into slides."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from ...engine.base.monitor import Monitor
from ...engine.eeg.alpha.maps import KohonenMaps
from ...engine.eeg.scanning.verdict import ScanVerdict
from ...engine.estimators.predictors.base import Classifier
from ...engine.evaluation.comparison import Comparison
from ...engine.evaluation.expectation import expectation
from ...engine.evaluation.run import Run
from ...engine.pipeline.verdict import CANNOT_JUDGE, Verdict
from ...engine.raman.rules.details import RuleDetails
from ...engine.reporting.mixtures import limit_text
from ...engine.reporting.summaries import probability_text
from ...engine.targets.classification import ClassMetrics
from ...engine.targets.mixture import MixtureVerdict
from ...engine.workflow.classifying import classify
from ...engine.workflow.comparing import compare
from ...engine.workflow.loading import load
from ...engine.workflow.planning import method_named
from ...engine.workflow.sources import NEW_FOLDER
from ...engine.workflow.training import train
from ...widgets.replay.history import SearchHistory, histories_of
from ...widgets.replay.painter import Scene
from ...widgets.replay.stage import scenes_of
from . import previews
from .charts import Answers, Bar, Bars, Heat, Traces, Units
from .files import demo_folder, request_of
from .narration import about_data, about_race, about_result, about_search, about_verdict
from .stories import Story

_STILL_SECONDS = 7.0
_REPLAY_SECONDS, _LEAD_IN, _LEAD_OUT = 10.0, 0.8, 2.2


@dataclass(frozen=True, eq=False)
class Slide:
    """It holds no Qt object: its scenes, with their cached pictures, live only while it shows."""

    story: Story
    step: str
    sentence: str
    scenes: Callable[[], list[Scene]]
    frames: int | None = None  # of its history, less one
    even: bool = False  # its scenes share the width equally

    @property
    def seconds(self) -> float:
        return _STILL_SECONDS if self.frames is None else _LEAD_IN + _REPLAY_SECONDS + _LEAD_OUT

    def moment(self, seconds: float) -> float:
        """The time that its scenes go by."""
        if self.frames is None:
            return seconds
        return self.frames * min(max((seconds - _LEAD_IN) / _REPLAY_SECONDS, 0), 1)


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
    seen, new = previews.of_data(dataset), sample and previews.of_new(sample, verdicts[0], dataset.kind)
    return [
        Slide(
            story,
            "Signal",
            about_data(story, dataset),
            lambda: [Traces(panel) for panel in seen] if isinstance(seen, list) else [Heat(seen)],
            even=True,
        ),
        _search_slide(story, run, histories_of(run)[0]),
        Slide(story, "Result", about_result(story, run), lambda: _result(run)),
        Slide(
            story,
            "Verdict",
            about_verdict(verdicts[0], run),
            lambda: [Traces(new) if new else _all_verdicts(verdicts, run), _verdict(verdicts[0])],
        ),
    ]


def _search_slide(story: Story, record: Run | Comparison, history: SearchHistory) -> Slide:
    def scenes() -> list[Scene]:
        classifier = record.model.predictor if isinstance(record, Run) else None
        if isinstance(classifier, Classifier) and isinstance(maps := classifier.predictor, KohonenMaps):
            return [*scenes_of(history), Units(maps.hits, record.classes)]
        return scenes_of(history)

    return Slide(story, "Search", about_search(story, record), scenes, history.end)


def _race(story: Story, comparison: Comparison, titles: dict[str, str]) -> list[Slide]:
    history = histories_of(comparison)[0]
    history = replace(
        history, tracks=tuple(replace(each, name=titles[each.name], outcome="") for each in history.tracks)
    )
    shares = [each.mean("balanced_accuracy") for each in comparison.contenders]
    bars = [
        Bar(titles[each.method], share, f"{share:.1%}", code)
        for code, (each, share) in enumerate(zip(comparison.contenders, shares, strict=True))
    ]
    bars.sort(key=lambda bar: -bar.share)
    remark = "The search score only guides a search. Samples that it never saw decide the race."
    return [
        _search_slide(story, comparison, history),
        Slide(
            story,
            "Result",
            about_race(comparison, titles),
            lambda: [Bars("Held-out balanced accuracy", bars, remark=remark)],
        ),
    ]


def _result(run: Run) -> list[Scene]:
    if isinstance(details := run.details, RuleDetails):
        bars = []
        scores = zip(run.classes, details.synthetic, details.detection_limits, strict=True)
        for code, (name, counts, limit) in enumerate(scores):
            title, text = (
                f"{name}, found down to {limit_text(limit)}",
                f"{counts.right:,} of {counts.total:,} right",
            )
            bars.append(Bar(title, counts.right / counts.total, text, code))
        return [Bars("Each rule on synthetic test mixtures", bars)]
    assert isinstance(run.figures, ClassMetrics)
    expected = expectation(run.evaluation)
    assert expected and expected.share
    accuracy, guess = expected.share, run.figures.majority_rate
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
