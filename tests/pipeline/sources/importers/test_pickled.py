import os
import pickle

import numpy as np
import pytest

from pipeline.base.errors import InputError
from pipeline.sources.importers.pickled import read_pickled_array
from tests.pipeline.sources.importers.releases import save_frames


def write_npy(path, pickled):
    with path.open("wb") as file:
        header = {"descr": "|O", "fortran_order": False, "shape": (2,)}
        np.lib.format.write_array_header_1_0(file, header)
        file.write(pickled)
    return path


@pytest.mark.parametrize(
    ("protocol", "core"), [(2, "core"), (3, "core"), (3, "_core"), (4, "_core"), (5, "_core")]
)
def test_files_of_numpy_1_and_2_become_plain_lists(tmp_path, protocol, core):
    person = {
        "idx": np.int64(2),
        "keypoints": np.array([1.5, 0, -3], ">f4"),
        "box": np.asfortranarray([[1, 2], [3, 4]]),
        "name": np.str_("é"),
    }
    pickled = pickle.dumps(np.fromiter([[person], []], object), protocol)
    # Up to protocol 3, a module's name is a line of text, and all that differs in NumPy 1.
    pickled = pickled.replace(b"numpy._core", f"numpy.{core}".encode())
    frames = read_pickled_array(write_npy(tmp_path / "a.npy", pickled))
    plain = {"idx": 2, "keypoints": [1.5, 0, -3], "box": [[1, 2], [3, 4]], "name": "é"}
    assert frames == [[plain], []]
    assert type(frames[0][0]["idx"]) is int


def test_frames_with_equal_numbers_of_people_are_saved_with_two_axes(tmp_path):
    frames = [[{"idx": 0}, {"idx": 1}], [{"idx": 2}, {"idx": 3}], [{"idx": 4}, {"idx": 5}]]
    np.save(tmp_path / "a.npy", np.asfortranarray(np.array(frames, object)))
    assert read_pickled_array(tmp_path / "a.npy") == frames


class MakesAFolder:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


def test_a_file_that_would_run_code_is_refused_and_runs_none(tmp_path):
    path = save_frames(tmp_path / "a.npy", [[MakesAFolder(tmp_path / "ran")]])
    with pytest.raises(InputError, match=r"a\.npy: it holds '\w+\.mkdir'"):
        read_pickled_array(path)
    assert not (tmp_path / "ran").exists()
    np.load(path, allow_pickle=True)
    assert (tmp_path / "ran").exists()


@pytest.mark.parametrize("other", [np.load, np.datetime64("2020"), np.zeros(1, "O,f4"), range(3)])
def test_anything_but_arrays_and_plain_containers_is_refused(tmp_path, other):
    with pytest.raises(InputError, match="neither an array nor a plain container"):
        read_pickled_array(save_frames(tmp_path / "a.npy", [[other]]))


def test_a_file_cut_anywhere_is_refused(tmp_path):
    whole = save_frames(tmp_path / "a.npy", [[{"idx": np.int64(0)}]]).read_bytes()
    for length in range(0, len(whole), 7):
        (tmp_path / "a.npy").write_bytes(whole[:length])
        with pytest.raises(InputError, match="not a whole NumPy array"):
            read_pickled_array(tmp_path / "a.npy")
