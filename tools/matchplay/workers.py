"""Worker processes, each of which keeps two engines and plays one game at a time.

Workers are stopped by closing a pipe that they watch while they wait for an engine. No signal
can then interrupt their clean-up, and they also stop if the main process is killed.
"""

import fcntl
import multiprocessing
import os
import tempfile
from contextlib import AbstractContextManager, ExitStack, closing, nullcontext, suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess

from matchplay.game import Game
from matchplay.player import Player
from matchplay.process import Cancelled
from matchplay.records import Assignment, GameRecord
from matchplay.settings import MatchError, Settings


class FileLock(AbstractContextManager[None]):
    """A lock between processes. Unlike a semaphore, it is released if its holder dies."""

    def __init__(self, fd: int) -> None:
        self._fd = fd

    def __enter__(self) -> None:
        fcntl.lockf(self._fd, fcntl.LOCK_EX)

    def __exit__(self, *_: object) -> None:
        fcntl.lockf(self._fd, fcntl.LOCK_UN)


class WorkerPool:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._lock_file = tempfile.TemporaryFile()  # noqa: SIM115 (close() closes it)
        self._cancel_fd, self._keep_alive_fd = os.pipe()
        self._processes: list[BaseProcess] = []
        self._idle: list[Connection] = []
        self._busy: list[Connection] = []

    @property
    def games_in_progress(self) -> int:
        return len(self._busy)

    def submit(self, assignment: Assignment) -> None:
        connection = self._idle.pop() if self._idle else self._start_worker()
        self._busy.append(connection)
        connection.send(assignment)

    def next_finished(self, seconds: float) -> GameRecord | None:
        ready = wait(self._busy, seconds)
        connection = next((busy for busy in self._busy if busy in ready), None)
        if connection is None:
            return None
        try:
            reply: GameRecord | MatchError = connection.recv()
        except (EOFError, ConnectionError):
            raise MatchError("a worker process died") from None
        if isinstance(reply, MatchError):
            raise reply
        self._busy.remove(connection)
        self._idle.append(connection)
        return reply

    def close(self) -> None:
        self._close_main_ends()
        for process in self._processes:
            process.join()
        os.close(self._cancel_fd)
        self._lock_file.close()

    def _close_main_ends(self) -> None:
        os.close(self._keep_alive_fd)
        for connection in self._idle + self._busy:
            connection.close()

    def _start_worker(self) -> Connection:
        main_end, worker_end = multiprocessing.Pipe()
        context = multiprocessing.get_context("fork")
        process = context.Process(target=self._work, args=(worker_end, main_end))
        process.start()
        self._processes.append(process)
        worker_end.close()
        return main_end

    def _work(self, connection: Connection, main_end: Connection) -> None:
        # A pipe reads as closed only when every inherited copy of its other end is.
        main_end.close()
        self._close_main_ends()
        with suppress(Cancelled, EOFError, ConnectionError), ExitStack() as cleanup:
            first, second = (cleanup.enter_context(closing(each)) for each in self._players())
            try:
                while True:
                    connection.send(Game(self._settings, connection.recv(), first, second).play())
            except MatchError as error:
                connection.send(error)

    def _players(self) -> tuple[Player, Player]:
        settings = self._settings
        first, second = settings.engines
        lock = FileLock(self._lock_file.fileno()) if settings.exclusive else nullcontext()
        return (
            Player(first, settings, self._cancel_fd, lock),
            Player(second, settings, self._cancel_fd, nullcontext()),
        )
