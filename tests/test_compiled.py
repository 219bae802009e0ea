import os
import pkgutil
import subprocess
import sys
from importlib import import_module

from numba.core.dispatcher import Dispatcher

import graphdl

KERNEL = """
import sys
import numpy as np
from graphdl.compiled import kernel

@kernel
def size(values):
    return values.itemsize

kinds = sys.argv[1:]
assert [size(np.zeros(1, kind)) for kind in kinds] == [np.dtype(kind).itemsize for kind in kinds]
print(sum(size.stats.cache_misses.values()))
"""

LOCK_MODES = """
from pathlib import Path
from numba.core import event

class Watch(event.Listener):
    def on_start(self, _):
        modes.update(oct(path.stat().st_mode & 0o777) for path in folder.glob("*.lock"))

    on_end = on_start

modes, folder = set(), Path(size.stats.cache_path)
with event.install_listener("numba:compile", Watch()):
    size(np.zeros(1, "i1"))
print(*modes)
"""


def test_no_kernel_calls_one_of_another_file():
    """numba's cache would not notice an edit there."""
    kernels = [
        value
        for module in pkgutil.walk_packages(graphdl.__path__, "graphdl.")
        for value in vars(import_module(module.name)).values()
        if isinstance(value, Dispatcher)
    ]
    assert kernels
    for function in (kernel.py_func for kernel in kernels):
        called = [function.__globals__.get(name) for name in function.__code__.co_names]
        homes = {other.py_func.__module__ for other in called if isinstance(other, Dispatcher)}
        assert homes <= {function.__module__}, function


def test_processes_that_start_together_share_the_cache(tmp_path):
    script = tmp_path / "sizes.py"
    script.write_text(KERNEL)
    kinds = ["i1", "i2", "f4", "f8"]
    processes = [
        subprocess.Popen([sys.executable, script, kind], stdout=subprocess.DEVNULL)
        for kind in kinds
    ]
    assert [process.wait() for process in processes] == [0] * 4
    assert subprocess.check_output([sys.executable, script, *kinds], text=True) == "0\n"


def test_any_user_may_take_the_lock(tmp_path):
    script = tmp_path / "sizes.py"
    script.write_text(KERNEL + LOCK_MODES)
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    command = [sys.executable, script, "f8"]
    printed = subprocess.check_output(command, env=environment, umask=0o022, text=True)
    assert printed.split() == ["1", "0o666"]


def test_kernels_run_where_no_folder_can_be_written(tmp_path):
    script = tmp_path / "sizes.py"
    script.write_text(KERNEL)
    # Not even root can make a folder where a file stands.
    blocked = tmp_path / "__pycache__"
    blocked.touch()
    places = dict.fromkeys(["NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "HOME"], str(blocked))
    subprocess.run([sys.executable, script, "f8"], env=os.environ | places, check=True)
    assert set(tmp_path.iterdir()) == {script, blocked}
