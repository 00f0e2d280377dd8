import threading
import weakref

import numpy as np
import pytest

from coms_viz import InputError
from coms_viz.pipeline import jobs
from coms_viz.pipeline.jobs import Scheduler
from coms_viz.pipeline.store import Store, sizes_within

MB = 10**6


def kept(store, keys):
    found = []
    for key in keys:
        try:
            store[key]
            found.append(key)
        except KeyError:
            pass
    return found


def test_the_store_keeps_to_its_budget_by_dropping_what_was_used_least_recently():
    store = Store(int(3.5 * MB))
    for key in "abc":
        store.put(key, np.zeros(MB, np.uint8))
    store["a"]
    store.put("d", "x" * MB)
    assert kept(store, "abcd") == ["a", "c", "d"]
    assert 3 * MB < store.used < 3.01 * MB


def test_what_results_share_is_counted_once_and_until_the_last_goes():
    store, shared = Store(10 * MB), np.zeros(MB, np.uint8)
    store.put("whole", shared)
    store.put("view", {"rows": [shared[:10]]})
    store.discard("whole")
    assert MB < store.used < 1.01 * MB
    store.discard("view")
    assert store.used == 0


def test_long_collections_are_estimated():
    texts = tuple(f"{n:01000}" for n in range(5000))
    assert sum(sizes_within([texts]).values()) == pytest.approx(5.3 * MB, rel=0.05)


def test_what_a_visitor_is_looking_at_is_spared_until_they_move_on():
    store = Store(MB)
    store.spare("me", {"large"})
    store.put("large", bytes(2 * MB))
    store.put("small", b"1")
    assert kept(store, ["large", "small"]) == ["large", "small"]
    store.spare("me", set())
    store.put("next", b"2")
    assert kept(store, ["large"]) == []


class Work:
    """Yields one result, then reports until it is let go."""

    def __init__(self):
        self.gate, self.runs = threading.Event(), 0

    def __call__(self, progress):
        self.runs += 1
        yield "first"
        while not self.gate.wait(0.001):
            progress("Working", 1, 2)
        yield "second"


@pytest.fixture
def scheduler():
    return Scheduler(Store(MB))


def test_watchers_share_one_run_which_goes_on_if_only_one_cancels(scheduler):
    work = Work()
    job = scheduler.watch("me", "key", work)
    assert scheduler.watch("you", "key", work) is job
    job.leave("me")
    assert not job.finished.wait(0.05)
    work.gate.set()
    assert job.finished.wait(10)
    assert (scheduler.watch("me", "key", work).results, work.runs) == (["first", "second"], 1)


def test_a_cancelled_job_stops_when_the_others_have_gone_and_can_be_resumed(scheduler, monkeypatch):
    monkeypatch.setattr(jobs, "_PRESENCE", 0.01)
    work = Work()
    scheduler.watch("a closed tab", "key", work)
    job = scheduler.watch("me", "key", work)
    job.leave("me")
    assert job.finished.wait(10)
    work.gate.set()
    assert scheduler.watch("me", "key", work).finished.wait(10)
    assert (job.results, work.runs) == (["first"], 2)


def test_a_failure_is_told_and_then_tried_again(scheduler):
    def fail(progress):
        raise InputError("No.")

    job = scheduler.watch("me", "key", fail)
    assert job.finished.wait(10)
    assert str(scheduler.watch("me", "key", fail).error) == "No."
    job.leave("me")
    again = scheduler.watch("me", "key", lambda progress: ["yes"])
    assert again.finished.wait(10)
    assert again.results == ["yes"]


def test_forgetting_an_owner_stops_its_jobs_and_frees_its_results(scheduler):
    work, made = Work(), []

    def make(progress):
        pixels = np.zeros(9)
        made.append(weakref.ref(pixels))
        return [pixels]

    assert scheduler.watch("me", "done", make, ["upload"]).finished.wait(10)
    running, other = (scheduler.watch("me", owner, work, [owner]) for owner in ("upload", "other"))
    assert scheduler.owners() == {"upload", "other"}
    scheduler.forget("upload")
    assert running.finished.wait(10)
    assert (made[0](), scheduler.owners(), other.stopped) == (None, {"other"}, False)
    work.gate.set()
