"""Many inputs at once: one to each thread, which is faster than sharing each one out among them."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice

from signkiosk.sessions import Graphs


def in_order[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], graphs: Graphs
) -> Iterator[Result]:
    """Like `map`. It reads only a few items ahead, so that memory does not grow with their number."""
    rest = iter(items)
    first = list(islice(rest, 2))
    if len(first) < 2 or graphs.threads == 1 or graphs.kept_to_this_thread:
        yield from map(function, chain(first, rest))
        return
    pending: deque[Future[Result]] = deque()
    pool = ThreadPoolExecutor(graphs.threads, initializer=graphs.keep_to_this_thread)
    try:
        for item in chain(first, rest):
            pending.append(pool.submit(function, item))
            if len(pending) > 4 * graphs.threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
