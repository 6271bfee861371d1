"""Messages and progress bars, all on standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


def tell(*messages: str) -> None:
    """Prints one line each. Control characters from users' files cannot reach the terminal."""
    for message in messages:
        line = "".join(char if char.isprintable() else " " for char in message)
        print(line, file=sys.stderr)


@contextmanager
def progress_bars() -> Iterator[Callable[[str, int, int], None] | None]:
    """A callback that draws a bar with the time left for each step, or None off a terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich import progress
    from rich.console import Console

    bars = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(elapsed_when_finished=True),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
        speed_estimate_period=600,
    )
    tasks: dict[str, progress.TaskID] = {}

    def update(step: str, done: int, total: int) -> None:
        if step not in tasks:
            tasks[step] = bars.add_task(step[:1].upper() + step[1:])
        bars.update(tasks[step], completed=done, total=total)

    with bars:
        yield update


@contextmanager
def busy(step: str) -> Iterator[None]:
    """Shows a spinner on a terminal, during a step whose length is not known."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console

    with Console(stderr=True).status(step, refresh_per_second=4):
        yield
