"""Several server processes on one port."""

import multiprocessing
import signal
import threading
import time
from collections.abc import Callable
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess

_RESTART_SECONDS = 1


def supervise(count: int, work: Callable[[], None], on_stop: Callable[[], None]) -> None:
    """Run `count` workers, and replace any that dies. When told to stop, wait for them all."""
    workers: list[BaseProcess] = []
    try:
        while True:
            workers = [worker for worker in workers if worker.is_alive()]
            while len(workers) < count:
                worker = multiprocessing.get_context("spawn").Process(target=_work, args=(work,))
                worker.start()
                workers.append(worker)
            wait([worker.sentinel for worker in workers])
            time.sleep(_RESTART_SECONDS)
    finally:
        on_stop()
        for each in workers:
            each.terminate()
        for each in workers:
            each.join()


def _work(work: Callable[[], None]) -> None:
    threading.Thread(target=_stop_with_parent, daemon=True).start()
    work()


def _stop_with_parent() -> None:
    """Stop when the parent ends, or a worker would keep the port after `kill -9` of the parent."""
    if parent := multiprocessing.parent_process():
        parent.join()
        signal.raise_signal(signal.SIGTERM)
