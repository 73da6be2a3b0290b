"""Finding the channels that a model needs in a recording, and the ones that a data set has in common."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache

from ...base.errors import CannotJudgeError, InputError
from ...base.words import listed
from ...data.dataset import Sample
from ...data.recording import Channel, Recording
from ...io.columns import fold_text
from ..electrodes import electrode_name, is_ear, reference_name, side_of, typed_electrodes

ANY_CHANNEL = ""  # the name of the only channel of a model that was trained on unnamed ones
EACH_SIDE = " and "  # in the name of a reference that differs between left and right

# A recording that lacks a channel which this share of the others have is left out, and the channel is kept.
_NEARLY_ALL = 0.9


@dataclass(frozen=True)
class Lead:
    """One of a model's channels, in terms of a recording's."""

    channel: int
    minus: int | None = None  # for a bipolar channel that is derived from two referential ones
    bad: bool = False

    def name(self, recording: Recording) -> str:
        return "-".join(
            channel_key(recording.channels[at]) for at in (self.channel, self.minus) if at is not None
        )


def channel_key(channel: Channel) -> str:
    return channel.electrode or channel.name


def reference_of(recording: Recording) -> str:
    """What its scalp channels were measured against, such as "average", "A1 and A2" or "bipolar"; empty if unstated."""
    return _reference_of(recording.channels)


@lru_cache(maxsize=64)
def _reference_of(channels: tuple[Channel, ...]) -> str:
    scalp = [each for each in channels if each.electrode and not is_ear(each.electrode)]
    pairs = [second for each in scalp if (second := channel_key(each).partition("-")[2])]
    if 2 * len(pairs) > len(scalp):
        return pairs[0] if len(set(pairs)) == 1 else "bipolar"
    by_side: dict[int, Counter[str]] = {-1: Counter(), 0: Counter(), 1: Counter()}
    for each in scalp:
        by_side[side_of(channel_key(each))][each.reference or reference_name(each.name)] += 1
    sides = [by_side[-1], by_side[1]] if by_side[-1] or by_side[1] else [by_side[0]]
    return EACH_SIDE.join(dict.fromkeys(own.most_common(1)[0][0] for own in sides if own))


def find_leads(recording: Recording, wanted: Sequence[str], ignored: Collection[str]) -> list[Lead]:
    eeg = recording.eeg_channels()
    if not eeg:
        raise CannotJudgeError("It has no EEG channel.")
    bad = {at for at in eeg if recording.channels[at].name in ignored}
    if len(wanted) == 1:
        good = [at for at in eeg if at not in bad] or eeg
        if len(good) == 1 and (wanted[0] == ANY_CHANNEL or recording.channels[good[0]].electrode is None):
            return [Lead(good[0], bad=good[0] in bad)]
        if wanted[0] == ANY_CHANNEL:
            raise CannotJudgeError(
                f"The model was trained on single channels, but this recording has {len(good)}. To use it "
                "anyway, set 'channel' to a channel's name, or to 'each' to scan them all."
            )
    # Of two channels with one name, the first good one counts.
    places = {
        fold_text(channel_key(recording.channels[at])): at
        for at in sorted(eeg, key=lambda at: (at in bad, at), reverse=True)
    }
    leads, missing = [], []
    for name in wanted:
        key = fold_text(name)
        parts = [places[key]] if key in places else [places.get(part) for part in key.split("-", 1)]
        found = [at for at in parts if at is not None]
        if len(found) == len(parts) and len({recording.channels[at].rate for at in found}) == 1:
            leads.append(Lead(found[0], found[1] if found[1:] else None, not bad.isdisjoint(found)))
        else:
            missing.append(name)
    if missing:
        has = listed([channel_key(recording.channels[at]) for at in eeg])
        raise CannotJudgeError(f"Its montage does not fit: it lacks {listed(missing)}. It has {has}.")
    return leads


def common_channels(samples: Sequence[Sample], chosen: str | None) -> tuple[str, ...]:
    """The EEG channels that nearly all recordings have or can derive, or the ones that the user listed."""
    if chosen:
        return typed_electrodes(chosen)
    montages = Counter(
        tuple(
            dict.fromkeys(
                channel_key(channel) for channel in sample.content.channels if channel.role == "eeg"
            )
        )
        for sample in samples
    )
    del montages[()]
    total = montages.total()
    if not total:
        raise InputError("None of the recordings has an EEG channel.")
    if 2 * sum(count for names, count in montages.items() if len(names) == 1) > total:
        only = {names[0] for names in montages if len(names) == 1}
        return (only.pop(),) if len(only) == 1 and electrode_name(min(only)) else (ANY_CHANNEL,)
    folded = [({fold_text(name) for name in names}, count) for names, count in montages.items()]

    def share(key: str) -> float:
        return sum(count for has, count in folded if key in has or has.issuperset(key.split("-", 1))) / total

    names = {fold_text(name): name for montage in sorted(montages) for name in montage}
    shares = {name: share(key) for key, name in names.items() if not is_ear(name)}
    best = max(shares.values(), default=0.0)
    if best <= 0.5:
        raise InputError("The recordings have no EEG channel in common. List the ones to use in 'channels'.")
    return tuple(sorted(name for name, value in shares.items() if value >= min(best, _NEARLY_ALL)))
