"""A dataset with its review: making decisions, taking them back, and what they add up to."""

import secrets
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from itertools import takewhile
from pathlib import Path
from typing import Any

from coms_viz.data.dataset import Dataset, Item
from coms_viz.data.reviews import log as logs
from coms_viz.data.reviews.log import LOCK, Log
from coms_viz.data.reviews.outcome import Outcome
from coms_viz.data.reviews.steps import EVERY_KIND, Decision, Edit, Rename, SheetRead, Step
from coms_viz.data.text import count, some, tidy
from coms_viz.errors import InputError
from coms_viz.pipeline.identity import Frame, Identity
from coms_viz.pipeline.loading import PREFIXES

Files = str | Item | Iterable[str | Item]
LABELS = "labels"  # the kind of finding that a relabelling settles
BY_HAND = "dropped in review"


class Review:
    """The decisions made about a dataset, in order. Each is saved as it is made.

    `coms_viz.review` opens one. Its methods take one or several files, as paths within the
    dataset or as its items, and each call is one step to undo.

    Attributes
    ----------
    original : Dataset
        As it was opened. Its files are never changed.
    dataset : Dataset
        With the decisions applied.
    """

    def __init__(
        self, original: Dataset, folder: Path | None = None, file: Path | None = None
    ) -> None:
        """It is kept in `file`, or among the reviews in `folder`, or else in memory alone."""
        self.original, self._folder, self._file = original, folder, file
        self._identity, self._frame = Identity(original), Frame()
        self._log: Log | None = None
        self._searched: list[Path] = []
        self._inward: dict[Step, tuple[list[Edit], int]] = {}
        self._played: object = ((), 0)
        self._outcome = Outcome(original, ())
        if file:
            self._present()

    @classmethod
    def of(cls, original: Dataset, content: bytes, name: str) -> Review:
        """A saved review, in memory, so that further steps leave its file alone."""
        review = cls(original)
        review._adopt(Log(content, name))
        return review

    @property
    def dataset(self) -> Dataset:
        return self.outcome.dataset

    @property
    def outcome(self) -> Outcome:
        with LOCK:
            steps = self.steps
            if (played := (steps, self._log.damaged if self._log else 0)) != self._played:
                fresh = self.outcome_of(steps)
                if fresh.effect == self._outcome.effect:  # so what was made from it still applies
                    vars(fresh)["dataset"] = self._outcome.dataset
                self._played, self._outcome = played, fresh
            return self._outcome

    @property
    def steps(self) -> tuple[Step, ...]:
        """Those in force, oldest first."""
        return log.steps if (log := self._present()) else ()

    @property
    def undone(self) -> tuple[Step, ...]:
        """Those that can be redone, the next one last."""
        return log.undone if (log := self._present()) else ()

    @property
    def path(self) -> Path | None:
        """Its file, once it has one. `--review` takes it."""
        return log.path if (log := self._present()) else None

    @property
    def content(self) -> bytes:
        return (self._present() or Log.begin(self._identity.heading(), None)).content

    def relabel(self, files: Files, label: str | Sequence[str]) -> None:
        """Give files a class, which may be new, or several."""
        labels, paths = class_names(label), self._paths(files)
        edits = self.decisions(paths, labels=labels, settles=LABELS)
        self.record(f"Relabel {_named(paths)} as {', '.join(labels) or 'no class'}", edits)

    def drop(self, files: Files, reason: str = BY_HAND) -> None:
        """Leave files out of the dataset."""
        paths = self._paths(files)
        self.record(f"Drop {_named(paths)}", self.decisions(paths, drop=reason or BY_HAND))

    def keep(self, files: Files) -> None:
        """Take files back if they were dropped, and dismiss all findings about them."""
        paths = self._paths(files)
        self.record(f"Keep {_named(paths)}", self.decisions(paths, drop="", settles=EVERY_KIND))

    def rename(self, classes: str | Iterable[str], name: str) -> None:
        """Rename a class. Several classes, or a name that exists, are merged."""
        (new,), known = class_names(name), self.dataset.class_counts
        old = [one for one in ([classes] if isinstance(classes, str) else classes) if one != new]
        if unknown := [one for one in old if one not in known]:
            raise InputError(f"There is no class '{unknown[0]}'. There are {some([*known], 8)}.")
        verb = "Merge {} into {}" if len(old) > 1 or new in known else "Rename {} to {}"
        self.record(verb.format(some(old), new), [Rename(one, new) for one in old])

    def undo(self, step: Step | None = None) -> Step | None:
        """Take back the last step, or the given one. Returns it, if there was one."""
        with LOCK:
            return self._mark("undo", step or next(reversed(self.steps), None))

    def redo(self) -> Step | None:
        """Restore the step that was last undone. Returns it, if there was one."""
        with LOCK:
            return self._mark("redo", next(reversed(self.undone), None))

    def load(self, content: bytes, name: str) -> None:
        """Add all of a saved review's decisions, as one step."""
        other = Review.of(self.original, content, name)
        self.record(f"Load {name}", [edit for s in other.steps for edit in other._edits(s)[0]])

    def delete(self) -> None:
        """Forget every step, for good."""
        with LOCK:
            if path := self.path:
                logs.delete(path)
            self._log = None

    def decisions(self, paths: Iterable[str], **decided: Any) -> list[Decision]:
        """The same decision for each path, ready to `record`."""
        return self.each(dict.fromkeys(paths, decided))

    def each(self, decided: Mapping[str, Mapping[str, Any]]) -> list[Decision]:
        known = self._identity.digests(self._paths(decided))
        return [Decision(path, known[path], **own) for path, own in decided.items()]

    def record(self, title: str, edits: Sequence[Edit], finding: str = "") -> None:
        """Add a step, unless it has no edits."""
        if not edits:
            return
        with LOCK:
            gone = {e.path for e in edits if isinstance(e, Decision) and e.drop}
            if gone and gone | self.outcome.dropped.keys() >= self.original.by_path.keys():
                raise InputError("That would drop every file of the dataset.")
            log = self._present() or self._begin()
            outward = tuple(_moved(edit, self._frame.outward) for edit in edits)
            time = datetime.now(UTC).isoformat(timespec="seconds")
            classes = PREFIXES if self.original.by_prefixes else self.original.folder_level
            log.add(Step(secrets.token_hex(6), title, time, finding, outward, str(classes or "")))

    def over_its_classes(self) -> Review:
        """With the folder level or file names that gave the classes when it was last added to."""
        classes = self.steps[-1].classes if self.steps else ""
        if classes == PREFIXES:
            original, source = self.original.with_prefix_labels(), "file names"
        elif classes.isdecimal():
            original = self.original.with_folder_level(int(classes))
            source = f"folder level {classes}"
        else:
            return self
        remarks = (*original.remarks, f"Classes come from {source}, as they did in the review.")
        review = Review(original.with_same_files(remarks=remarks), self._folder, self._file)
        review._log, review._frame = self._log, self._frame
        return review

    def since_labelled(self) -> Outcome:
        """Where sheets gave a dataset its first classes, "before the review" means after them."""
        first = list(takewhile(lambda step: step.sheet, self.steps))
        if self.original.class_counts or not first:
            return self.outcome
        marks = {step.sheet.mark for step in first if step.sheet}
        reading = [step for step in self.steps if step.sheet and step.sheet.mark in marks]
        rest = [step for step in self.steps if step not in reading]
        return self.outcome_of(rest, self.outcome_of(reading).dataset)

    def outcome_of(self, steps: Iterable[Step], over: Dataset | None = None) -> Outcome:
        """A sheet that is read again keeps its place, and so overrides no later decision."""
        steps = {step.sheet.mark if step.sheet else step: step for step in steps}.values()
        self._identity.digests(  # in one pass over the cache
            self._frame.inward(edit.path)
            for step in steps
            if step not in self._inward
            for edit in step.edits
            if isinstance(edit, Decision)
        )
        found, notes = [self._edits(step) for step in steps], []
        if lapsed := sum(lapsed for _, lapsed in found):
            notes.append(
                f"Decisions of the review whose file has changed or is no longer there: {lapsed:,}."
                " They apply again if it returns."
            )
        if self._log and self._log.damaged:
            notes.append(f"Lines of the review that were cut short: {self._log.damaged:,}.")
        edits = (edit for own, _ in found for edit in own)
        return Outcome(over or self.original, edits, notes)

    def _edits(self, step: Step) -> tuple[list[Edit], int]:
        """Those that apply, under this dataset's paths; and the number of the others."""
        if step not in self._inward:
            edits = [_moved(edit, self._frame.inward) for edit in step.edits]
            known = self._identity.digests(e.path for e in edits if isinstance(e, Decision))
            own = [e for e in edits if not isinstance(e, Decision) or known.get(e.path) == e.sha256]
            self._inward[step] = own, len(edits) - len(own)
        return self._inward[step]

    def _present(self) -> Log | None:
        """The log as it is now. Another tab or program may have begun, grown or deleted it."""
        with LOCK:
            if self._log and not self._log.refresh():
                self._log, self._searched = None, []
            if self._file and not self._log and self._file.exists():
                self._adopt(Log.open(self._file))
            there = logs.logs_in(self._folder) if self._folder and not self._log else None
            if there is not None and there != self._searched:
                if path := self._identity.find(there):
                    self._adopt(Log.open(path))
                self._searched = there
            return self._log

    def _adopt(self, log: Log) -> None:
        share, self._frame = self._identity.fit(log.heading)
        self._inward = {}
        if not share and not any(
            isinstance(edit, Decision) for step in log.steps for edit in self._edits(step)[0]
        ):
            raise InputError(
                f"{log.name} is a review of {log.heading.dataset}, whose files are not those of"
                f" {self.original.name}."
            )
        self._log = log

    def _begin(self) -> Log:
        path = self._folder / f"{secrets.token_hex(8)}.jsonl" if self._folder else self._file
        self._adopt(log := Log.begin(self._identity.heading(), path))
        return log

    def _mark(self, verb: str, step: Step | None) -> Step | None:
        if step and (log := self._present()):
            log.add({verb: step.id})
        return step

    def _paths(self, files: Files) -> list[str]:
        several = [files] if isinstance(files, str | Item) else files
        paths = list(dict.fromkeys(f.path if isinstance(f, Item) else str(f) for f in several))
        if unknown := [path for path in paths if path not in self.original.by_path]:
            raise InputError(f"{self.original.name} has no file {some(unknown)}.")
        return paths


def own_review(dataset: Dataset, owner: str = logs.LOCAL) -> Review:
    return Review(dataset, logs.folder_of(owner))


def saved_review(dataset: Dataset, file: Path) -> Review:
    log = Log.open(file)
    return Review.of(dataset, log.content, log.name)


def class_names(label: str | Sequence[str]) -> tuple[str, ...]:
    names = tuple(dict.fromkeys(map(tidy, [label] if isinstance(label, str) else label)))
    if not all(names):
        raise InputError("A class needs a name.")
    return names


def _named(paths: Sequence[str]) -> str:
    return paths[0].rpartition("/")[2] if len(paths) == 1 else count(len(paths), "file")


def _moved(edit: Edit, move: Any) -> Edit:
    if isinstance(edit, Decision) and (path := move(edit.path) or "") != edit.path:
        return replace(edit, path=path)
    if isinstance(edit, SheetRead):
        return replace(edit, files=tuple(filter(None, map(move, edit.files))))
    return edit
