"""Whom a header names. That groups one person's recordings, and is taken out of the text of their events."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from ...data.dataset import Event
from ...data.groups import HeaderId
from .header import parsed_time

HIDDEN = "[patient]"
HIDDEN_NOTE = f"A patient's name, id or birth date stood in the text of events, and now reads {HIDDEN}."

_PLACEHOLDER = re.compile(
    r"x*|0*|-1|noname|none|na|unknown|anon\w*|patient|subject|name|id|test|default|deidentified|removed"
)
# Headers also hold remarks, and a person may be called Mark. These are hidden only beside the rest of a name.
_ORDINARY = re.compile(
    r"(seiz|ictal|interictal|preictal|epilep|spike|sleep|stage|wake|awake|rest|eye|open|close|task|trigger|stimul|"
    r"event|mark|start|stop|onset|offset|baseline|background|arte?i?fact|photic|hand|move|control|normal|record)"
    r"(s|d|ed|er|ing|ure|ures|us|sy|tic|ment)?|sz|eeg|rem|left|right|on|off|no|not|non|pre|post|end|bad|new|the|and|"
    r"with|of|in|de|la|van|von|der|male|female|alpha|beta|theta|delta|wave|slow|sharp|burst|study|trial|run|"
    r"frontal|temporal|central|parietal|occipital|focal|absence|tonic|clonic|imagery|feet|foot|min|sec|"
    r"apno?ea|hypopno?ea|arousal|meditation|arithmetic"
)
_STATED = r"\b(patient[ _]?(name|id)|d\.?o\.?b\.?|date of birth|birth ?date|mrn)\s*[:=#].*"
_MIN_TRIALS = 3
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_SHORTEST_CODE = 4  # characters; a shorter one is as likely to be a trigger's number
_BIRTH_FORMS = (
    "%d-%b-%Y",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%Y-%m-%d",
    "%m/%d/%Y",
    "%m/%d/%y",
    "%d-%m-%Y",
    "%d.%m.%Y",
)
_LETTER, _JOINT = r"[^\W\d_]", r"[\W_]{0,3}"
_WORD = rf"{_LETTER}{{4,}}|(?<![^\W_]){_LETTER}+(?![^\W_])"  # a short one beside digits is part of a code
_PLAIN = str.maketrans("ßøłđı", "soldi")


@dataclass(frozen=True)
class Patient:
    identity: Sequence[str] = field(default=(), repr=False)  # the fields that tell one person from another
    details: Sequence[str] = field(default=(), repr=False)  # further names and numbers
    born: str = field(default="", repr=False)

    def origin(self) -> HeaderId | None:
        """One id for the person, or None if the header has only placeholders."""
        if all(map(_is_placeholder, self.identity)):
            return None
        origin = HeaderId(_hashed(map(_key, self.identity)))
        # A clinic may give each visit a new code, or spell the name in another order.
        stated = [_folded(each) for each in self.identity if not _is_placeholder(each)]
        codes = [_key(each) for each in stated if re.search(r"\d", each)]
        names = {word for each in stated if not re.search(r"\d", each) for word in re.findall(_WORD, each)}
        parts = {"name": sorted(names), "code": codes}
        origin.fields = {title: _hashed(own) for title, own in parts.items() if own}
        return origin

    def hidden_in(self, events: Sequence[Event]) -> tuple[Event, ...]:
        if not events:
            return ()
        fields = [each for each in (*self.identity, *self.details) if not _is_placeholder(each)]
        names = [_folded(text) for each in fields for text in {each, _CAMEL_HUMP.sub(" ", each)}]
        forms = [
            *_name_forms(names),
            *_code_forms(list(map(_folded, fields))),
            *_birth_forms(self.born),
            _STATED,
        ]
        one = "|".join(forms)
        pattern = re.compile(f"(?:{one})(?:{_JOINT}(?:{one}))*")
        labels: dict[str, str] = {}
        alike: Counter[str] = Counter()
        for label, count in sorted(Counter(event.label for event in events).items()):
            text = label if _is_condition(label, count, fields) else _hide(pattern, label)
            alike[text.casefold()] += text != label
            # Labels that differed still differ, or two classes would become one.
            labels[label] = (
                f"{text} ({nth})" if text != label and (nth := alike[text.casefold()]) > 1 else text
            )
        return tuple(
            event if labels[event.label] == event.label else event.replace(label=labels[event.label])
            for event in events
        )


def _is_condition(label: str, count: int, fields: Sequence[str]) -> bool:
    """One word of the header that marks trial after trial, as "green" does for a Mr Green, or "P300"."""
    words = (word for each in fields for word in re.split(r"[\W_]+", each.casefold()))
    return (
        count >= _MIN_TRIALS and len(re.findall(r"\d", label)) < _SHORTEST_CODE and label.casefold() in words
    )


def _hashed(texts: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(texts).encode()).hexdigest()[:12]


def _key(text: str) -> str:
    return re.sub(r"[\s_,.*?]|(?<=\w)[-/]", "", text.casefold())


def _is_placeholder(text: str) -> bool:
    return _PLACEHOLDER.fullmatch(_key(text)) is not None


def _folded(text: str) -> str:
    """Without case or accents, which headers lack, and letter for letter so that places are kept."""
    if text.isascii():
        return text.lower()
    return "".join(unicodedata.normalize("NFD", letter)[0].lower() for letter in text).translate(_PLAIN)


def _hide(pattern: re.Pattern[str], label: str) -> str:
    text = unicodedata.normalize("NFC", label)
    spans = [match.span() for match in pattern.finditer(_folded(text))]
    for start, end in reversed(spans):
        text = text[:start] + HIDDEN + text[end:]
    return text if spans else label


def _name_forms(fields: Sequence[str]) -> Iterator[str]:
    """Two of a name's words together, or one alone that is no ordinary word."""
    words = [word for text in fields for word in re.findall(_WORD, text) if not _is_placeholder(word)]
    own = [word for word in words if (len(word) > 1 or not word.isascii()) and not _ORDINARY.fullmatch(word)]
    if not own:
        return
    anyone, telling = (
        "|".join(map(_spellings, sorted(each, key=len, reverse=True))) for each in (words, own)
    )
    name = f"(?:(?:{anyone}){_JOINT}){{0,3}}(?:{telling})(?:{_JOINT}(?:{anyone})){{0,3}}"
    # Other scripts add endings to a name, or put no spaces around it.
    yield f"(?<![a-z]){name}s?(?![a-z])"


def _spellings(word: str) -> str:
    """Müller is also Mueller, and Strauß Strauss."""
    return re.sub(r"ss?", "ss?", re.sub(r"([aou])e?", r"\1e?", word)) if len(word) > 4 else word


def _code_forms(fields: Sequence[str]) -> Iterator[str]:
    """A word with digits in it, and its long numbers alone."""
    for text in fields:
        for code in (*re.findall(r"\S*\d\S*", text), *re.findall(r"\d+", text)):
            parts = re.findall(rf"{_LETTER}+|\d+", code)
            if sum(map(len, parts)) >= _SHORTEST_CODE and not _is_placeholder(code):
                yield rf"(?<!\d){_JOINT.join(parts)}(?!\d)"


def _birth_forms(text: str) -> Iterator[str]:
    """In any order of day, month and year that people write."""
    if born := parsed_time(text, *_BIRTH_FORMS):
        day, year = f"0?{born.day}(?:st|nd|rd|th)?", f"(?:19|20)?{born:%y}"
        month = f"(?:0?{born.month}|{f'{born:%b}'.lower()}[a-z]*)"
        for order in ((day, month, year), (month, day, year), (year, month, day)):
            yield rf"(?<!\d){'[-./, ]{1,2}'.join(order)}(?!\d)"
        yield from (f"{born:{form}}".lower() for form in ("%Y%m%d", "%d%m%Y", "%m%d%Y", "%d%b%Y"))
