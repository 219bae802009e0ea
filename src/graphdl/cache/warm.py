"""Start a local run's jobs from a process that has already imported the libraries.

Importing scikit-learn and numba takes longer than most jobs' work. No solver is imported before
the fork, so a job always sees the present code.
"""

import atexit
import gc
import json
import os
import runpy
import select
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import traceback
from importlib import import_module

_ADDRESS = "GRAPHDL_WARM_SOCKET"
_PYTHON = "GRAPHDL_WARM_PYTHON"
IS_FORK = "GRAPHDL_WARM_FORK"
KILLED = 137
_LIBRARIES = (
    "scipy.sparse.csgraph",
    "sklearn.base",
    "sklearn.neighbors",
    "pandas",
    "filelock",
    "tqdm",
    "pydantic.main",
    "snakemake.iocontainers",
    "snakemake.logging",
)


def start_server() -> None:
    """Serve this process's jobs until it ends."""
    if sys.platform != "linux":  # elsewhere, forking after these imports is unsafe
        return
    folder = tempfile.TemporaryDirectory()  # which only this user can enter
    atexit.register(folder.cleanup)
    address = f"{folder.name}/jobs"
    with socket.socket(socket.AF_UNIX) as listener:
        try:
            listener.bind(address)
        except OSError:  # such as a path that is too long for a socket
            return
        listener.listen()
        one_thread = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}
        server = subprocess.Popen(
            [
                sys.executable,
                "-P",
                "-c",
                f"import {__name__} as warm; warm.serve({listener.fileno()})",
            ],
            stdin=subprocess.PIPE,
            pass_fds=[listener.fileno()],
            env=os.environ | one_thread,
        )
    atexit.register(server.kill)
    os.environ.update({_ADDRESS: address, _PYTHON: sys.executable})


def serve(descriptor: int) -> None:
    """Fork for each job, until standard input closes, as it does when Snakemake is killed."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    gc.disable()
    for library in _LIBRARIES:
        import_module(library)
    import_module("numba").njit(lambda: 0)()  # its first use loads its whole compiler
    gc.freeze()
    gc.enable()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    listener = socket.socket(fileno=descriptor)
    while sys.stdin not in select.select([sys.stdin, listener], [], [])[0]:
        with listener.accept()[0] as client:
            if os.fork() == 0:
                listener.close()
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                try:
                    client.sendall(bytes([_run_for(client)]))
                finally:
                    os._exit(0)


def _run_for(client: socket.socket) -> int:
    """Run the client's script with its output streams, and return the exit status."""
    for stream, descriptor in enumerate(socket.recv_fds(client, 1, 2)[1], start=1):
        os.dup2(descriptor, stream)
    sys.argv = json.loads(client.makefile("rb").readline())

    def end_with_the_client() -> None:
        client.recv(1)
        os._exit(1)

    os.environ[IS_FORK] = "1"
    threading.Thread(target=end_with_the_client, daemon=True).start()
    try:
        runpy.run_path(sys.argv[0], run_name="__main__")
    except SystemExit:
        return 1
    except Exception:
        traceback.print_exc()
        return 1
    finally:
        sys.stdout.flush()
        sys.stderr.flush()
    return 0


def run_in_fork() -> int | None:
    """Have the server run this script, and return its exit status. None if no server suits."""
    # The server's libraries were loaded for one thread, and from its own environment.
    suits = (os.getenv(_PYTHON), os.getenv("OMP_NUM_THREADS")) == (sys.executable, "1")
    if IS_FORK in os.environ or not suits:
        return None
    with socket.socket(socket.AF_UNIX) as server:
        if server.connect_ex(os.environ[_ADDRESS]) != 0:
            return None
        socket.send_fds(server, [b"."], [1, 2])
        server.sendall(json.dumps(sys.argv).encode() + b"\n")
        status = server.recv(1)
    return status[0] if status else KILLED
