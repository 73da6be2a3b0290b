"""Montages: which differences of channels are drawn, and in which order (ACNS guideline 3)."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ...data.recording import Recording

AS_RECORDED = "As recorded"
DOUBLE_BANANA = "Double banana"
TRANSVERSE = "Transverse"
AVERAGE = "Average"
EARS = "Ears"

_CHAINS = {
    DOUBLE_BANANA: ("Fp1 F7 T7 P7 O1", "Fp2 F8 T8 P8 O2", "Fp1 F3 C3 P3 O1", "Fp2 F4 C4 P4 O2", "Fz Cz Pz"),
    TRANSVERSE: ("F7 Fp1 Fp2 F8", "F7 F3 Fz F4 F8", "T7 C3 Cz C4 T8", "P7 P3 Pz P4 P8", "P7 O1 O2 P8"),
}
_EAR_PAIRS = (("A1", "A2"), ("M1", "M2"))
_MIN_PAIRS = 2
_MIN_FOR_AVERAGE = 4
_NEARLY_WHOLE_BANANA = 16


@dataclass(frozen=True)
class Trace:
    """One channel, less the mean of some others."""

    name: str
    channel: int
    reference: tuple[int, ...] = ()
    side: int = 0  # -1 left, 1 right, 0 midline, both or unknown
    bad: bool = False
    starts_chain: bool = False
    own_scale: bool = False  # not on the EEG's sensitivity: ECG, markers, other units


def montages_for(recording: Recording, bad: Collection[str] = ()) -> dict[str, tuple[Trace, ...]]:
    """Those that the recording's electrodes allow. Bad channels are drawn, but join no average."""
    channels = recording.channels
    recorded = tuple(
        Trace(
            channel.name,
            index,
            side=_side(channel.electrode or ""),
            own_scale=channel.role != "eeg" or channel.unit != "µV",
        )
        for index, channel in enumerate(channels)
    )
    single = _single_electrodes(recording)
    derived = {name: _bipolar(chains, single) for name, chains in _CHAINS.items()}
    derived[AVERAGE] = _to_average(single, [i for i in single.values() if channels[i].name not in bad])
    derived[EARS] = _to_ears(single)
    body = [trace for trace in recorded if channels[trace.channel].role in ("ecg", "eog", "emg")]
    body = [replace(trace, starts_chain=place == 0) for place, trace in enumerate(body)]
    montages = {AS_RECORDED: recorded} | {
        name: (*traces, *body) for name, traces in derived.items() if len(traces) >= _MIN_PAIRS
    }

    def is_bad(trace: Trace) -> bool:
        return any(channels[index].name in bad for index in (trace.channel, *trace.reference))

    return {
        name: tuple(replace(trace, bad=is_bad(trace)) for trace in traces)
        for name, traces in montages.items()
    }


def usual_montage(montages: dict[str, tuple[Trace, ...]]) -> str:
    """What a reader would start with."""
    pairs = sum(bool(trace.reference) for trace in montages.get(DOUBLE_BANANA, ()))
    return DOUBLE_BANANA if pairs >= _NEARLY_WHOLE_BANANA else AS_RECORDED


def read_traces(recording: Recording, traces: Sequence[Trace], start: float, stop: float) -> list[np.ndarray]:
    """Each at the rate of its channel; NaN in gaps."""
    needed = sorted({index for trace in traces for index in (trace.channel, *trace.reference)})
    values = dict(zip(needed, recording.read(needed, start, stop), strict=True))
    references = {
        reference: np.mean([values[index] for index in reference], axis=0)
        for reference in {trace.reference for trace in traces if trace.reference}
    }
    return [
        values[trace.channel] - references[trace.reference] if trace.reference else values[trace.channel]
        for trace in traces
    ]


def _single_electrodes(recording: Recording) -> dict[str, int]:
    """The channels that can be subtracted from each other: one electrode each, at the commonest rate."""
    named = [
        (channel.electrode, index, channel.rate)
        for index, channel in enumerate(recording.channels)
        if channel.electrode and "-" not in channel.electrode and channel.unit == "µV"
    ]
    rates = [rate for _, _, rate in named]
    usual_rate = max(rates, key=rates.count, default=None)
    single: dict[str, int] = {}
    for electrode, index, rate in named:
        if rate == usual_rate:
            single.setdefault(electrode, index)
    return single


def _bipolar(chains: Sequence[str], single: dict[str, int]) -> list[Trace]:
    traces: list[Trace] = []
    for chain in chains:
        pairs = [pair for pair in pairwise(chain.split()) if all(name in single for name in pair)]
        for place, (first, second) in enumerate(pairs):
            name = f"{first}-{second}"
            traces.append(Trace(name, single[first], (single[second],), _side(name), starts_chain=place == 0))
    return traces


def _scalp(single: dict[str, int]) -> dict[str, int]:
    return {name: index for name, index in single.items() if not any(name in pair for pair in _EAR_PAIRS)}


def _to_average(single: dict[str, int], good: Sequence[int]) -> list[Trace]:
    scalp = _scalp(single)
    reference = tuple(index for index in scalp.values() if index in good)
    if len(reference) < _MIN_FOR_AVERAGE:
        return []
    return [Trace(f"{name}-Avg", index, reference, _side(name)) for name, index in scalp.items()]


def _to_ears(single: dict[str, int]) -> list[Trace]:
    """Each electrode against the ear of its side, and the midline against both."""
    for left, right in _EAR_PAIRS:
        if left in single and right in single:
            ears = {-1: (left,), 0: (left, right), 1: (right,)}
            return [
                Trace(
                    f"{name}-{''.join(ears[_side(name)])}",
                    index,
                    tuple(single[ear] for ear in ears[_side(name)]),
                    _side(name),
                )
                for name, index in _scalp(single).items()
            ]
    return []


def _side(electrodes: str) -> int:
    """Odd numbers lie on the left, even ones on the right."""
    sides = {-1 if int(name[-1]) % 2 else 1 for name in electrodes.split("-") if name[-1:].isdigit()}
    return sum(sides)
