"""Compiles a solution and imports its libraries once, then runs it in a fork for each input.

`os/run/warm.rs` has the protocol. This file imports next to nothing, so that a solution finds the interpreter as an
ordinary run does.
"""

import atexit
import gc
import os
import sys
import types

CHANNEL = 21
# Importing these reads no input, prints nothing, and leaves no state but the seeds that are renewed in each fork.
LIBRARIES = """array bisect cmath collections copy dataclasses datetime decimal enum fractions functools heapq io
itertools math operator queue random re statistics string threading time typing
atcoder more_itertools networkx numpy scipy sortedcontainers sympy"""


def names_in(code: types.CodeType) -> "set[str]":
    inner = [names_in(constant) for constant in code.co_consts if isinstance(constant, types.CodeType)]
    return set(code.co_names).union(*inner)


def import_libraries(code: types.CodeType, folder: str) -> None:
    libraries = set(LIBRARIES.split()) - {file.partition(".")[0] for file in os.listdir(folder)}
    for name in sorted(names_in(code)):
        if name.partition(".")[0] in libraries:
            try:
                __import__(name)
            except ImportError:
                pass
    # A module of the user's that a library has imported must run afresh for each input.
    if any(str(getattr(module, "__file__", "")).startswith(folder) for module in list(sys.modules.values())):
        os._exit(1)


def serve() -> None:
    """Returns only in a fork."""
    reply = b"ended 0 0 0\n"
    while os.write(CHANNEL, reply) and os.read(CHANNEL, 1):
        child = os.fork()
        if child == 0:
            return
        _, status, usage = os.wait4(child, 0)
        reply = b"ended %d %d %d\n" % (status, (usage.ru_utime + usage.ru_stime) * 1e6, usage.ru_maxrss)
    os._exit(0)


def skip_teardown() -> None:
    """CPython takes longer to take itself apart than a small input takes. Only a finalizer could tell the difference."""
    is_plain = has_succeeded and id(sys.stdout) == id(sys.__stdout__) and not sys.stdout.closed
    if is_plain and not any(hasattr(kind, "__del__") for kind in set(map(type, gc.get_objects()))):
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(0)
    gc.unfreeze()


del sys.argv[0]
entry = sys.argv[0]
sys.path[0] = os.path.dirname(os.path.realpath(entry))
with open(entry, "rb") as source:
    program = compile(source.read(), entry, "exec")
has_succeeded = False
is_cpython = sys.implementation.name == "cpython"
if is_cpython:
    # The first to be registered is the last to run.
    atexit.register(skip_teardown)
import_libraries(program, sys.path[0])
gc.collect()
if is_cpython:
    # A fork's collector then passes over all that exists now, and so copies none of its pages.
    gc.freeze()

serve()
os.close(CHANNEL)
# The standard `random` renews its own seed in a fork.
if "numpy.random" in sys.modules:
    sys.modules["numpy.random"].seed()
server, solution = sys.modules["__main__"], types.ModuleType("__main__")
vars(solution).update(__file__=entry, __builtins__=__builtins__, __annotations__={}, __cached__=None)
sys.modules["__main__"] = solution
try:
    exec(program, vars(solution))  # noqa: S102
    has_succeeded = True
except SystemExit as ending:
    has_succeeded = ending.code is None or (type(ending.code) is int and ending.code == 0)
    raise
finally:
    del solution
