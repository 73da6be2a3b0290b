"""Keeping the user's review of a verdict, and putting a reviewed recording among the training data."""

from PySide6.QtCore import QObject, Signal

from ...engine.data.dataset import Dataset, Event, Sample
from ...engine.eeg.display.review import training_events
from ...engine.eeg.scanning.verdict import ScanVerdict
from ...engine.evaluation.reviews import review_memo
from ...engine.pipeline.verdict import Verdict
from .session import Session
from .sources import Sources
from .store import Step, Store


class Reviewing(QObject):
    """Each call is one step for Undo."""

    added = Signal(str)  # the name of a recording that has joined the training data

    def __init__(self, session: Session, sources: Sources) -> None:
        super().__init__(session)
        self._session, self._sources = session, sources

    def keep(self, before: Verdict, after: Verdict, title: str) -> None:
        """Every list that holds this scan shows the review at once."""
        self._session.edit_memos(title, review_memo(before), review_memo(after))

    def add_to_training(self, verdict: ScanVerdict, sample: Sample) -> None:
        """Marks and bad channels that the recording already has there are kept."""
        session, key = self._session, f"trained/{verdict.review_key()}"

        def find(store: Store) -> tuple[list[Sample], Dataset | None]:
            return store.samples_from(sample.path), store.loaded

        def add(outcome: tuple[list[Sample], Dataset | None]) -> None:
            found, before = outcome
            if found:
                mark(found, before)
            else:
                self._sources.add([sample.path], lambda: session.save(find, lambda now: mark(now[0], before)))

        def mark(found: list[Sample], before: Dataset | None) -> None:
            if len(found) != 1:
                session.failed.emit(f"{sample.name} could not be added to the training data.")
                return
            # What an earlier review of this scan put there gives way to today's answers.
            earlier: tuple[Event, ...] = session.memos.get(key, ())
            known = [event for event in found[0].events if event not in earlier]
            events = training_events(verdict, known)
            added = {key: tuple(event for event in events if event not in known)}

            def done(_: None) -> None:
                session.remember(added)
                self.added.emit(sample.name)

            step = Step(f"Add {sample.name} to training", memos=({key: earlier}, added))
            session.save(lambda store: store.include(step, found[0].name, events, before), done)

        session.save(find, add)
