import _thread
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import oddsmith
from oddsmith import mines

ENDLESS = [
    lambda: oddsmith.eval("3d6", simulate=10**15),
    lambda: oddsmith.Model("param n = 2; d(n)").sweep({"n": [2, 3]}, simulate=10**15),
    lambda: mines.play("expert", 10**12),
]


def comes_to_rest():
    for _ in range(100):
        before = time.process_time()
        time.sleep(0.2)
        if time.process_time() - before < 0.005:
            return True
    return False


@pytest.mark.parametrize("work", ENDLESS)
def test_other_threads_run_meanwhile_and_an_interrupt_stops_it(work):
    answers = []

    def meanwhile():
        answers.append(oddsmith.eval("d6").mean)
        _thread.interrupt_main()

    threading.Timer(0.2, meanwhile).start()
    with oddsmith.limits(timeout=60), pytest.raises(KeyboardInterrupt):
        work()
    assert answers == [3.5]
    assert comes_to_rest()


@pytest.mark.parametrize("work", ENDLESS)
def test_a_timeout_stops_it(work):
    with oddsmith.limits(timeout=0.05), pytest.raises(oddsmith.LimitError, match=r"0\.05 s"):
        work()
    assert comes_to_rest()


def test_a_timeout_reaches_an_executor():
    with ThreadPoolExecutor(1) as pool, oddsmith.limits(timeout=0.05):
        with pytest.raises(oddsmith.LimitError):
            oddsmith.eval("3d6", simulate=10**15, executor=pool)
        pool.shutdown()
    assert comes_to_rest()


def test_memory_is_limited_only_inside_the_block():
    model = oddsmith.Model.read("examples/puzzles/grid_walk.odds")
    with oddsmith.limits(max_memory=1), pytest.raises(oddsmith.LimitError, match="memory"):
        model.solve(exact=True)
    assert model.solve(summary=True).endless == 0


def test_threads_do_not_change_a_result():
    with oddsmith.limits(threads=1):
        alone = oddsmith.eval("3d6", simulate=5000)
    with oddsmith.limits(threads=3):
        assert oddsmith.eval("3d6", simulate=5000) == alone
