import os
from concurrent.futures import ThreadPoolExecutor

import loky

from coms_viz.pipeline import workers


def process_ids(tasks):
    return [os.getpid() for _ in tasks]


def echo_or_die(tasks):
    return [os._exit(1) if task == "fatal" else task for task in tasks]


def side_by_side(work, jobs):
    def run(tasks):
        chunks = workers.map_chunks(work, tasks, 1, lambda task: f"{task} crashed")
        return sorted(result for chunk in chunks for result in chunk)

    with ThreadPoolExecutor(len(jobs)) as threads:
        return list(threads.map(run, jobs))


def test_many_jobs_start_no_more_workers_than_there_are_cores():
    jobs = side_by_side(process_ids, [range(20)] * (loky.cpu_count() + 3))
    assert len({process for job in jobs for process in job}) <= loky.cpu_count()


def test_one_jobs_crash_costs_another_job_nothing():
    others = [f"{number:03}" for number in range(200)]
    results = side_by_side(echo_or_die, [["a", "fatal", "b"], others])
    assert results == [["a", "b", "fatal crashed"], others]
