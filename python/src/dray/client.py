"""A conversation with `dray env`."""

import json
import os
import subprocess
import weakref
from collections.abc import Sequence
from contextlib import suppress

from dray.protocol import DrayError, Message

Argument = str | os.PathLike[str]


def words(args: Sequence[Argument]) -> Sequence[Argument]:
    """Return `args`, unless it is one string, which would be taken letter by letter."""
    if isinstance(args, str):
        raise TypeError(f"args must be a list of words, such as {args.split()}")
    return args


class Client:
    """A running `dray env`, given `args`. Its standard error passes through."""

    def __init__(self, args: Sequence[Argument] = (), program: Argument = "dray") -> None:
        try:
            # Detached from the terminal, it outlives a Ctrl-C that Python survives, as in a notebook.
            self._process = subprocess.Popen(
                [program, "env", *words(args)], stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
            )
        except OSError as error:
            raise DrayError(f"cannot start {program}: put it on PATH, or give its path as `program`") from error
        assert self._process.stdin and self._process.stdout
        self._input, self._output = self._process.stdin, self._process.stdout
        self._stop = weakref.finalize(self, _stop, self._process)
        self._owed = False
        self.greeting = self._read()

    def ask(self, request: Message) -> Message:
        """Send a request and return its reply. A refusal raises DrayError, and changes nothing."""
        if not self._stop.alive:
            raise DrayError("the client is closed")
        if self._owed:
            raise DrayError("an earlier request was interrupted, so replies are out of step; start a new client")
        line = json.dumps(request).encode() + b"\n"
        self._owed = True
        with suppress(BrokenPipeError):  # The read says how it ended.
            self._input.write(line)
            self._input.flush()
        reply = self._read()
        self._owed = False
        if "error" in reply:
            raise DrayError(reply["error"])
        return reply

    def close(self) -> None:
        """Stop the program. Closing twice is harmless."""
        self._stop()

    def _read(self) -> Message:
        line = self._output.readline()
        if not line:
            status = self._process.wait()
            self.close()
            raise DrayError(f"dray env ended with status {status}; see its standard error")
        message: Message = json.loads(line.decode())
        return message


def _stop(process: "subprocess.Popen[bytes]") -> None:
    # It holds nothing worth saving, and a forked child of ours may be keeping its input open.
    with suppress(BrokenPipeError), process:
        process.kill()
