"""The sentence for each step of a demo, with its numbers taken from the real data and result."""

from collections.abc import Mapping

from ...engine.base.words import counted, joined, listed
from ...engine.data.dataset import Dataset
from ...engine.eeg.scanning.verdict import ScanVerdict
from ...engine.evaluation.comparison import Comparison
from ...engine.evaluation.expectation import expectation
from ...engine.evaluation.run import FINAL_CURVE, Run
from ...engine.pipeline.verdict import Verdict
from ...engine.raman.rules.details import RuleDetails
from ...engine.reporting.summaries import probability_text
from ...engine.targets.classification import ClassMetrics
from ...engine.targets.mixture import Counts, MixtureVerdict
from .stories import Story


def about_data(story: Story, dataset: Dataset) -> str:
    content = dataset.samples[0].content
    return story.data.format(
        samples=len(dataset.samples),
        classes=", ".join(f"{count} {label}" for label, count in dataset.label_counts().items()),
        events=sum(len(sample.events) for sample in dataset.samples),
        pairs=len(content.pairs) if dataset.kind == "vna" else "",
        columns=f"{len(content.matrix.features):,}" if dataset.kind == "table" else "",
    )


def about_search(story: Story, record: Run | Comparison | None) -> str:
    return f"{story.searching} {story.searched.format_map(_facts(record)) if record else ''}".strip()


def about_result(story: Story, run: Run) -> str:
    return story.result.format_map(_facts(run))


def about_verdict(verdict: Verdict, run: Run) -> str:
    start = f"New to the model: {verdict.sample}."
    if verdict.verdict is None:
        return f"{start} It cannot be judged. {verdict.reason}"
    if isinstance(verdict, MixtureVerdict):
        found = [f"{each.proportion:.0%} {each.name}" for each in verdict.components if each.present]
        return f"{start} It finds {listed(found, 9) or 'nothing'}. The true shares are in the file's name."
    if isinstance(verdict, ScanVerdict):
        times = [f"{each.onset:.0f} to {each.onset + each.duration:.0f} s" for each in verdict.candidates]
        flagged = f"{counted(len(times), 'candidate ' + verdict.event_class)}, from {listed(times)}"
        return f"{start} The scan flags {flagged if times else 'nothing'}, for a person to review."
    answer = f"{start} The verdict is {verdict.verdict}, {probability_text(verdict.probability)} probable."
    if run.figures and not run.figures.beats_chance:
        return f"{answer} Every verdict comes with a warning that this model is no better than chance."
    return answer


def about_race(comparison: Comparison, titles: Mapping[str, str]) -> str:
    best = comparison.leader
    text = f"{titles[best.method]} has the highest held-out balanced accuracy, {best.mean('balanced_accuracy'):.1%}."
    others = [each for each in comparison.contenders if each is not best]
    if close := [titles[each.method] for each in others if each.within_noise]:
        text += f" Its lead over {joined(close)} is within noise."
    if behind := [titles[each.method] for each in others if not each.within_noise]:
        text += f" It is clearly ahead of {joined(behind)}."
    return text


def _facts(record: Run | Comparison) -> dict[str, object]:
    facts: dict[str, object] = {}
    if isinstance(record, Comparison):
        return facts
    searches = [curve.steps for curve in record.curves if curve.name.startswith(FINAL_CURVE)]
    facts |= {each.key: each.text for each in record.findings}
    facts |= {key: f"{value:.3g}" for key, value in record.parameters.items() if isinstance(value, float)}
    facts |= {
        "tried": f"{sum(steps[-1].evaluations for steps in searches):,}",
        "first": f"{searches[0][0].best:.2f}",
        "last": f"{searches[0][-1].best:.2f}",
        "kept": f"{len(record.selected):,}",
        "features": f"{len(record.features.names):,}",
        "score": f"{record.search_score or 0:.0%}",
    }
    if isinstance(record.details, RuleDetails):
        counts, mixtures = Counts.pooled(record.details.synthetic), record.details.synthetic[0].total
        facts |= {"right": f"{counts.right:,}", "judged": f"{counts.total:,}", "mixtures": f"{mixtures:,}"}
    if isinstance(figures := record.evaluation.strict, ClassMetrics) and (
        expected := expectation(record.evaluation)
    ):
        facts |= {
            "right": f"{figures.right:,}",
            "judged": f"{sum(figures.counts):,}",
            "accuracy": f"{expected.figure:.0%}",
            "against_chance": "which here beat chance" if figures.beats_chance else "no better than chance",
        }
    return facts
