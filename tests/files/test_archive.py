import errno
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_equal
from scipy import sparse

from graphdl.archive import read_archive, write_archive
from graphdl.atomic import atomic_path
from graphdl.errors import InputError

pytestmark = pytest.mark.usefixtures("folder")


def forge(value, version=1, **arrays):
    manifest = json.dumps({"format": "graphdl", "version": version, "value": value})
    np.savez("a.npz", manifest=np.frombuffer(manifest.encode(), np.uint8), **arrays)
    return "a.npz"


@pytest.mark.parametrize(
    "value",
    [
        None,
        float("nan"),
        2**70,
        "é\n",
        np.float32(0.1),
        (1, [2.5, (True,)]),
        {1: "a", ("b", 2): {"array": "not one"}},
        np.asfortranarray(np.arange(6, dtype=np.float32).reshape(2, 3)),
        np.array(["2025-01-01"], dtype="datetime64[us]"),
        np.array([["a", None]], dtype=object),
        np.empty((0, 3)),
    ],
    ids=repr,
)
def test_values_come_back_with_their_types(value):
    write_archive(value, "a.npz")
    loaded = read_archive("a.npz")
    assert_equal(loaded, value)
    assert type(loaded) is type(value)
    assert getattr(loaded, "dtype", None) == getattr(value, "dtype", None)


@pytest.mark.parametrize("layout", ["csr", "csc", "coo"])
def test_sparse_matrices(layout):
    matrix = sparse.random_array((5, 7), density=0.4, format=layout, dtype=np.float32, rng=0)
    write_archive([matrix], "a.npz")
    (loaded,) = read_archive("a.npz")
    assert_equal(loaded.toarray(), matrix.toarray())
    assert loaded.dtype == np.float32


def test_the_file_is_plain_npz_and_holds_a_shared_array_once():
    shared = np.arange(3)
    write_archive([shared, shared], "a.npz")
    assert sorted(np.load("a.npz", allow_pickle=False)) == ["0", "manifest"]


def test_a_foreign_object_is_refused_by_name():
    with pytest.raises(InputError, match=r"cannot save 'where': it is a pathlib\."):
        write_archive({"where": Path()}, "a.npz")


def test_no_damage_is_read_as_another_value():
    value = {"numbers": np.arange(40.0)}
    write_archive(value, "a.npz")
    whole = Path("a.npz").read_bytes()
    n_refused = 0
    for place in range(0, len(whole), 3):
        flipped = whole[:place] + bytes([whole[place] ^ 4]) + whole[place + 1 :]
        for damaged in (whole[:place], flipped):
            Path("b.npz").write_bytes(damaged)
            try:
                assert_equal(read_archive("b.npz"), value)
            except InputError as error:
                n_refused += str(error).startswith("b.npz: ")
    assert n_refused > len(whole) / 2


def test_foreign_newer_and_absent_files():
    np.savez("a.npz", x=np.ones(2))
    with pytest.raises(InputError, match="not a file saved by graphdl"):
        read_archive("a.npz")
    with pytest.raises(InputError, match=r"format version 2.*upgrade graphdl"):
        read_archive(forge(None, version=2))
    with pytest.raises(InputError, match="No such file"):
        read_archive("absent.npz")


@pytest.mark.parametrize(
    "name",
    [
        "sklearn.linear_model.Ridge",
        "graphdl.archive.Path",
        "graphdl.archive.write_archive",
        "graphdl.errors.InputError",
        "graphdl.absent.Model",
    ],
)
def test_only_graphdls_own_models_are_built(name):
    with pytest.raises(InputError, match="not one of this graphdl's classes"):
        read_archive(forge({"class": name, "arguments": {}, "state": {}}))


def test_pickles_and_indices_out_of_range_are_refused():
    with pytest.raises(InputError, match="allow_pickle"):
        read_archive(forge({"array": "x"}, x=np.array([{}])))
    matrix = {"sparse": ["d", "i", "p"], "layout": "csr", "shape": [1, 2]}
    with pytest.raises(InputError, match="damaged"):
        read_archive(forge(matrix, d=[1.0], i=[9], p=[0, 1]))


@pytest.mark.parametrize(
    ("fault", "raised", "message"),
    [
        (OSError(errno.ENOSPC, "No space left on device"), InputError, "a.txt: No space left"),
        (KeyboardInterrupt(), KeyboardInterrupt, None),
    ],
)
def test_a_failed_write_keeps_the_old_file(fault, raised, message):
    Path("a.txt").write_text("old")
    with pytest.raises(raised, match=message), atomic_path("a.txt") as temporary:
        temporary.write_text("half")
        raise fault
    assert [path.read_text() for path in Path().iterdir()] == ["old"]


def test_archives_need_neither_pandas_nor_scikit_learn():
    code = "import sys, graphdl.storage; print({'pandas', 'sklearn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
