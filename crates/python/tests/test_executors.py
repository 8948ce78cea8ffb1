import multiprocessing
import os
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor

import pytest
from dask.distributed import Client, LocalCluster

import oddsmith
from oddsmith import mines

RUIN = "examples/games/gamblers_ruin.odds"
RARE = "let x = d100; observe x > 98; return x"
STUCK = "let x = d6; while x == 1 { }; return x"
JOBS = {
    "simulation": lambda **how: oddsmith.run(RUIN, start=4, simulate=20_011, seed=5, **how),
    "params": lambda **how: oddsmith.Model.read(RUIN).sweep(
        {"start": range(1, 8), "p": [0.5, 0.4]}, summary=True, **how
    ),
    "simulated params": lambda **how: oddsmith.Model.read(RUIN).sweep(
        {"start": [3, 5, 7]}, simulate=1001, **how
    ),
    "win rate": lambda **how: mines.play("beginner", 101, player="fast", weighted=True, **how),
    "curve": lambda **how: mines.sweep("6x6", range(3, 8), 301, seed=9, fit=True, **how),
}


def same(a, b):
    """Equal in every figure, and in all that is shown."""
    whole = getattr(type(a), "to_json", repr)
    return a == b and whole(a) == whole(b) and a._repr_html_() == b._repr_html_()


@pytest.fixture(scope="module")
def threads():
    with ThreadPoolExecutor(2) as pool:
        yield pool


@pytest.mark.parametrize("job", JOBS.values(), ids=JOBS)
def test_any_cut_gives_the_same_result(job, threads):
    alone = job()
    for slices in [1, 2, 13, 200]:
        assert same(job(executor=threads, slices=slices), alone)


def test_slices_in_which_every_play_is_discarded(threads):
    assert same(
        oddsmith.eval(RARE, simulate=500, executor=threads), oddsmith.eval(RARE, simulate=500)
    )
    with pytest.raises(oddsmith.LimitError, match="none of the 500 plays"):
        oddsmith.eval("observe d6 > 6; 1", simulate=500, executor=threads)


def test_cut_plays_are_counted_over_all_slices(threads):
    with pytest.warns(oddsmith.ModelWarning, match="were cut") as caught:
        both = [oddsmith.eval(STUCK, simulate=60, executor=pool) for pool in (threads, None)]
    assert str(caught[0].message) == str(caught[1].message)
    assert same(*both)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("method", {"fork", "spawn"} & {*multiprocessing.get_all_start_methods()})
def test_processes_started_after_the_engine_has_run(method):
    with oddsmith.limits(threads=2, timeout=60):
        alone = JOBS["simulation"]()
        with ProcessPoolExecutor(2, multiprocessing.get_context(method)) as pool:
            assert same(JOBS["simulation"](executor=pool), alone)
            with pytest.raises(oddsmith.FaultError) as caught:
                oddsmith.eval("\n1 / (d6 - 1)", simulate=1000, executor=pool)
    assert caught.value.line == 2


def test_a_broken_pool_says_what_to_do():
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, context, initializer=os._exit, initargs=[1]) as pool:
        for _ in ["while the slices wait", "before they are handed in"]:
            with pytest.raises(oddsmith.LimitError, match=r"worker .* died.* start a new one"):
                JOBS["simulation"](executor=pool, slices=4)


class Drops(Executor):
    """Fails the calls with these numbers, as an executor may when it loses a worker."""

    def __init__(self, executor, calls):
        self.executor, self.calls, self.submitted = executor, calls, 0

    def submit(self, work, *arguments):
        self.submitted += 1
        if self.submitted not in self.calls:
            return self.executor.submit(work, *arguments)
        dropped = Future()
        dropped.set_exception(ConnectionError("the worker is gone"))
        return dropped


def test_a_slice_that_the_executor_drops_is_run_again(threads):
    job = JOBS["simulation"]
    assert same(job(executor=Drops(threads, {2, 4, 5}), slices=4), job())
    with pytest.raises(ConnectionError, match="the worker is gone"):
        job(executor=Drops(threads, range(100)), slices=4)


def test_a_fault_in_the_model_is_not_run_again(threads):
    executor = Drops(threads, ())
    with pytest.raises(oddsmith.FaultError):
        oddsmith.eval("1 / (d6 - 1)", simulate=1000, executor=executor, slices=4)
    assert executor.submitted == 4


@pytest.fixture(scope="module")
def dask():
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
        yield client


@pytest.mark.parametrize("job", JOBS.values(), ids=JOBS)
def test_dask(job, dask):
    assert same(job(executor=dask.get_executor(), slices=16), job())


def test_dask_runs_a_failed_slice_again(dask):
    def fail_once():
        recipe, build = oddsmith._solve.Recipe, oddsmith._solve.Recipe.build

        def fail(_):
            recipe.build = build
            raise ConnectionError("the worker lost its disk")

        recipe.build = fail

    def has_failed():
        return oddsmith._solve.Recipe.build.__name__ == "build"

    dask.run(fail_once)
    job = JOBS["simulation"]
    assert same(job(executor=dask.get_executor(), slices=16), job())
    assert all(dask.run(has_failed).values())


class LosesAWorker(Executor):
    """The first worker to finish the eighth slice dies before handing it in."""

    def __init__(self, executor, mark):
        self.executor, self.mark, self.submitted = executor, mark, 0

    def submit(self, work, *arguments):
        self.submitted += 1
        mark = self.mark if self.submitted == 8 else None

        def work_and_die(*arguments):
            result = work(*arguments)
            if mark and not mark.exists():
                mark.write_text(str(os.getpid()))
                os._exit(1)
            return result

        return self.executor.submit(work_and_die, *arguments)


@pytest.mark.parametrize("name", ["simulation", "curve"])
def test_dask_loses_a_worker_midway(name, dask, tmp_path):
    dask.wait_for_workers(2)
    workers, mark = set(dask.run(os.getpid).values()), tmp_path / "died"
    found = JOBS[name](executor=LosesAWorker(dask.get_executor(), mark), slices=16)
    assert same(found, JOBS[name]())
    assert len(workers - {os.getpid()}) == 2
    assert int(mark.read_text()) in workers
