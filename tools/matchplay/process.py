"""An engine's process and its pipes.

chess.engine is not used: it parses every line while the clock runs, and hides illegal PVs.
"""

import contextlib
import os
import select
import shlex
import signal
import subprocess
import time
from collections.abc import Sequence

from matchplay.settings import MS_PER_SECOND, MatchError

READ_BYTES = 1 << 16
QUIT_SECONDS = 1.0
LONGEST_POLL_SECONDS = 3600.0  # poll() takes a 32-bit number of milliseconds


class Cancelled(Exception):
    """The match is over, so the game in progress is abandoned."""


class EngineExited(Exception):
    """The engine closed its output."""


class EngineProcess:
    def __init__(self, command: Sequence[str], cancel_fd: int) -> None:
        """Waiting raises Cancelled once the other end of the pipe `cancel_fd` is closed."""
        try:
            # Its own session hides Ctrl-C from the engine, and lets us end its children too.
            self._process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                bufsize=0,
                start_new_session=True,
            )
        except OSError as error:
            raise MatchError(f"cannot start {shlex.join(command)}: {error.strerror}") from None
        assert self._process.stdin and self._process.stdout
        self._input, self._output = self._process.stdin, self._process.stdout
        self._cancel_fd = cancel_fd
        self._partial_line = b""
        self._lines: list[str] = []
        self._output_closed = False

    def send(self, *commands: str) -> None:
        # A dead engine is noticed in one place only: when its answer is awaited.
        with contextlib.suppress(BrokenPipeError):
            self._input.write(os.fsencode("\n".join(commands) + "\n"))

    def read_until(
        self, keyword: str, seconds: float, pondering: "EngineProcess | None" = None
    ) -> list[str] | None:
        """The lines up to and including the first that starts with `keyword`; None on time-out."""
        deadline = time.monotonic() + seconds
        scanned = 0
        while True:
            for index in range(scanned, len(self._lines)):
                if self._lines[index].startswith(keyword):
                    answer, self._lines = self._lines[: index + 1], self._lines[index + 1 :]
                    return answer
            scanned = len(self._lines)
            if self._output_closed:
                raise EngineExited(self._describe_exit())
            seconds_left = deadline - time.monotonic()
            if seconds_left <= 0:
                return None
            self._wait_for_output(seconds_left, pondering)

    def take_unread_lines(self) -> list[str]:
        lines, self._lines = self._lines, []
        return lines

    def close(self) -> None:
        self.send("stop", "quit")
        self._input.close()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(QUIT_SECONDS)
        self.kill()

    def kill(self) -> None:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        self._input.close()
        self._output.close()

    def _wait_for_output(self, seconds: float, pondering: "EngineProcess | None") -> None:
        sources = {self._output.fileno(): self}
        # Left unread, a pondering engine would fill its pipe and stall.
        if pondering and not pondering._output_closed:
            sources[pondering._output.fileno()] = pondering
        poller = select.poll()
        for fd in (self._cancel_fd, *sources):
            poller.register(fd, select.POLLIN)
        for fd, _ in poller.poll(min(seconds, LONGEST_POLL_SECONDS) * MS_PER_SECOND):
            if fd == self._cancel_fd:
                raise Cancelled
            sources[fd]._receive()

    def _receive(self) -> None:
        data = os.read(self._output.fileno(), READ_BYTES)
        self._output_closed = not data
        *lines, self._partial_line = (self._partial_line + data).split(b"\n")
        self._lines += [line.decode(errors="replace").strip() for line in lines]

    def _describe_exit(self) -> str:
        try:
            status = self._process.wait(QUIT_SECONDS)
        except subprocess.TimeoutExpired:
            return "closed its output"
        return f"was ended by signal {-status}" if status < 0 else f"exited with status {status}"
