"""Python imports this before the solution. It reports where that fails and where its time goes.

The report has a line of JSON for each failure, among the stacks that `faulthandler` writes.
"""

from __future__ import annotations

import ast
import builtins
import faulthandler
import json
import linecache
import os
import signal
import sys
import threading
from collections.abc import Callable
from types import FrameType, TracebackType
from typing import NoReturn

MOST_FRAMES = 128
SAMPLE_EVERY = 0.004
# To evaluate one of these again could have an effect.
EFFECTS = (ast.Call, ast.NamedExpr, ast.Await, ast.Yield, ast.YieldFrom)

report = os.open(os.environ.pop("GRADER_REPORT"), os.O_WRONLY | os.O_CREAT | os.O_APPEND)


def span(frame: FrameType, instruction: int) -> tuple[int, int] | None:
    """The columns of an instruction that is on one line. Python knows them from 3.11 on."""
    positions = list(getattr(frame.f_code, "co_positions", list)())[instruction // 2 :]
    first, last, start, end = positions[0] if positions else (None,) * 4
    return (start, end) if first == last and start is not None and end is not None else None


def bad_index(trace: TracebackType) -> dict[str, str] | None:
    """What an IndexError does not say: the index, and the length."""
    frame, columns = trace.tb_frame, span(trace.tb_frame, trace.tb_lasti)
    line = linecache.getline(frame.f_code.co_filename, trace.tb_lineno).encode()
    try:
        node = ast.parse(line[slice(*columns or (0, 0))], mode="eval").body
        if not isinstance(node, ast.Subscript) or any(isinstance(own, EFFECTS) for own in ast.walk(node)):
            return None
        items, at = (
            eval(compile(ast.Expression(part), "", "eval"), frame.f_globals, frame.f_locals)
            for part in (node.value, node.slice)
        )
        # A `finally` block may have lengthened it since.
        if -len(items) <= at < len(items):
            return None
        return {"at": str(at), "container": type(items).__name__, "length": str(len(items))}
    except Exception:  # noqa: BLE001 - The solution's own objects may raise anything.
        return None


def describe(frame: FrameType, line: int, instruction: int) -> dict[str, object]:
    code, columns = frame.f_code, span(frame, instruction)
    column = columns and columns[0] + 1
    return {"file": code.co_filename, "line": line, "column": column, "function": code.co_name}


def write(**failure: object) -> None:
    os.write(report, f"\n{json.dumps(failure)}\n".encode())


def on_exception(error: BaseException | None) -> None:
    traces = []
    trace = error.__traceback__ if error is not None else None
    while trace:
        traces.append(trace)
        trace = trace.tb_next
    if traces and not isinstance(error, SystemExit):
        inner = traces[::-1][:MOST_FRAMES]
        write(
            kind=type(error).__name__,
            message=str(error)[:400],
            index=bad_index(inner[0]) if isinstance(error, IndexError) else None,
            frames=[describe(own.tb_frame, own.tb_lineno or 0, own.tb_lasti) for own in inner],
        )


def watched(leave: Callable[[object], NoReturn]) -> Callable[[object], NoReturn]:
    """SystemExit reaches no hook."""

    def watched_exit(code: object = None) -> NoReturn:
        if code not in (None, 0):
            caller = sys._getframe(1)
            frames = [describe(caller, caller.f_lineno, caller.f_lasti)]
            write(kind="SystemExit", message=str(code)[:400], frames=frames)
        leave(code)

    return watched_exit


def dump(_signal: int, frame: FrameType | None) -> None:
    """Writes a stack as `faulthandler` does, which in PyPy knows only the function."""
    lines = ["Stack (most recent call first):"]
    while frame and len(lines) < MOST_FRAMES:
        lines.append(f'  File "{frame.f_code.co_filename}", line {frame.f_lineno} in {frame.f_code.co_name}')
        frame = frame.f_back
    os.write(report, "\n".join([*lines, ""]).encode("ascii", "backslashreplace"))


def take_samples(clock: str) -> None:
    if not hasattr(signal, "setitimer"):
        # Windows has no such timer, so a thread looks by the wall clock.
        faulthandler.dump_traceback_later(SAMPLE_EVERY, repeat=True, file=report)
        return
    timer, alarm = (signal.ITIMER_PROF, signal.SIGPROF) if clock == "cpu" else (signal.ITIMER_REAL, signal.SIGALRM)
    if sys.implementation.name == "pypy":
        signal.signal(alarm, dump)
    else:
        # CPython runs a handler of ours only at a call or a jump, which would get the blame.
        faulthandler.register(alarm, report, all_threads=clock != "cpu")
    signal.setitimer(timer, SAMPLE_EVERY, SAMPLE_EVERY)


sys.excepthook = lambda _kind, error, _trace: on_exception(error)
threading.excepthook = lambda failure: on_exception(failure.exc_value)
for owner, name in (sys, "exit"), (builtins, "exit"), (builtins, "quit"):
    setattr(owner, name, watched(getattr(owner, name)))
faulthandler.enable(report, all_threads=False)
if "GRADER_CLOCK" in os.environ:
    take_samples(os.environ.pop("GRADER_CLOCK"))
