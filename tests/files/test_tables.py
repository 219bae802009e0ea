import json
import re
import unicodedata

import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy.io import savemat

from graphdl.data import files, limits
from graphdl.data.tables import read_table
from graphdl.errors import InputError


def csv(frame, **options):
    return frame.to_csv(index=False, **options)


def under_header(text, line):
    return text.replace("\n", f"\n{line}\n", 1)


def grouped(frame, marks):
    return frame.map(lambda x: f"{x:,}".translate(marks) if isinstance(x, float) else x)


FORMS = {
    "plain": csv,
    "semicolons": lambda frame: csv(frame, sep=";"),
    "tabs": lambda frame: csv(frame, sep="\t"),
    "bars": lambda frame: csv(frame, sep="|"),
    "spaces": lambda frame: csv(frame, sep=" "),
    "space after comma": lambda frame: csv(frame).replace(",", ", "),
    "all quoted": lambda frame: csv(frame, quoting=1),
    "decimal comma": lambda frame: csv(frame, sep=";", decimal=","),
    "quoted decimal comma": lambda frame: csv(frame, decimal=","),
    "thousands commas": lambda frame: csv(grouped(frame, {})),
    "thousands points": lambda frame: csv(grouped(frame, str.maketrans(",.", ".,")), sep=";"),
    "typographic minus": lambda frame: csv(frame).replace("-", "−"),
    "byte order mark": lambda frame: "\ufeff" + csv(frame),
    "windows line ends": lambda frame: csv(frame, lineterminator="\r\n"),
    "old mac line ends": lambda frame: csv(frame, lineterminator="\r"),
    "separate accents": lambda frame: unicodedata.normalize("NFD", csv(frame)),
    "another case": lambda frame: csv(frame).replace("Bern", "BERN ", 1),
    "title": lambda frame: "House prices\nExported,2025-01-01\n\n" + csv(frame),
    "excel separator line": lambda frame: "sep=;\n" + csv(frame, sep=";"),
    "group names": lambda frame: ",size,,,money\n" + csv(frame),
    "units": lambda frame: under_header(csv(frame), ",m2,,%,CHF"),
    "empty rows": lambda frame: under_header(csv(frame), "\n,,,,") + ",,,,\n\n",
    "totals": lambda frame: csv(frame) + "Total,1,,2,3\n",
    "trailing separators": lambda frame: csv(frame).replace("\n", ",\n"),
    "exported index": lambda frame: frame.to_csv(),
    "R row names": lambda frame: frame.to_csv(index_label=False),
}


def assert_houses(table, houses):
    towns = ["town=Bern", "town=New York", "town=Zürich"]
    assert table.schema["features"] == ["area", *towns, "slope"]
    expected = np.column_stack([houses.area, pd.get_dummies(houses.town), houses.slope])
    assert_array_equal(table.features, expected)
    assert_array_equal(table.target, houses.price)


@pytest.mark.parametrize("form", FORMS)
def test_each_form_of_a_text_file_gives_the_same_table(write, houses, form):
    assert_houses(read_table(write(FORMS[form](houses)), target="price"), houses)


def test_workbook_with_a_cover_sheet_and_an_offset_table(folder, houses):
    with pd.ExcelWriter("book.xlsx") as book:
        pd.DataFrame({"About": ["these houses"]}).to_excel(book, sheet_name="Notes", index=False)
        houses.to_excel(book, sheet_name="All", index=False, startrow=2, startcol=1)
        houses[:20].to_excel(book, sheet_name="Some", index=False)
    table = read_table("book.xlsx", target=-1)
    assert_houses(table, houses)
    assert "read sheet 'All', not 'Notes', 'Some'" in table.notes[0]
    for sheet in ("some", 3):
        assert len(read_table("book.xlsx", target=-1, sheet=sheet).target) == 20
    with pytest.raises(InputError, match="no sheet 'Other'; it has 'Notes', 'All'"):
        read_table("book.xlsx", target=-1, sheet="Other")


@pytest.mark.parametrize("name", ["a.npy", "a.mat", "a.txt", "commented.txt"])
def test_matrices_with_columns_by_number(folder, name):
    matrix = np.random.default_rng(0).normal(size=(12, 4))
    np.save("a.npy", matrix)
    savemat("a.mat", {"X": matrix, "rate": 5})
    np.savetxt("a.txt", matrix, fmt="%26.18e")
    np.savetxt("commented.txt", matrix, header="a b c d")
    table = read_table(name, target="2", ignore=[-1])
    assert_array_equal(table.features, matrix[:, [0, 2]])
    assert_array_equal(table.target, matrix[:, 1])


def test_several_files_are_matched_by_column_name(write, houses):
    paths = [write(csv(houses[:10]), "a.csv"), write(csv(houses.iloc[10:, ::-1]), "b.csv")]
    assert_houses(read_table(paths, target="Price"), houses)


def test_says_what_became_of_each_column_and_drops_no_row(write, houses):
    frame = houses.assign(same=1, none=np.nan, day="2025-01-01", leak=houses.price * 2, skip=7)
    frame.loc[2, "slope"], frame.loc[3, "price"], frame.loc[4, "town"] = -999, np.nan, None
    table = read_table(write(csv(frame)), target="price", ignore=["skip"], missing_values=[-999])
    notes = "\n".join(table.notes)
    for phrase in [
        "'id': it is an identifier",
        "'same': it is constant",
        "'none': it has no values",
        "'day': it holds dates",
        "'skip': as asked",
        "'town' has 3 categories",
        "'slope' has 1 missing value",
        "target is missing in 1 row",
        "'leak' nearly copies the target",
    ]:
        assert phrase in notes
    assert notes.count("nearly copies") == 1
    assert np.argwhere(np.isnan(table.features)).tolist() == [[2, 4], [4, 1], [4, 2], [4, 3]]
    assert json.loads(json.dumps(table.schema)) == table.schema


def test_a_wide_header_of_wavelengths_and_one_word(write):
    spectra = np.random.default_rng(0).normal(size=(12, 80))
    frame = pd.DataFrame(spectra, columns=[*np.arange(79) * 2.5 + 400, "fat"])
    assert_array_equal(read_table(write(csv(frame)), target="fat").features, spectra[:, :-1])


def test_a_measurement_called_index_is_a_feature(write, houses):
    path = write(csv(houses.rename(columns={"slope": "refractive index"})))
    assert "refractive index" in read_table(path, target="price").schema["features"]


def test_duplicates_and_named_groups_are_joined(write):
    frame = pd.DataFrame({"x": np.arange(12) ** 2, "site": np.arange(12) // 2, "y": range(12)})
    frame.loc[11, "x"] = 0
    path = write(csv(frame))
    assert read_table(path, target="y", ignore=["site"]).groups.tolist() == [*range(11), 0]
    groups = read_table(path, target="y", group="site").groups
    assert groups.tolist() == [0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 0, 0]


ROWS = "".join(f"{i * i},{i % 5}.5,{i % 7}\n" for i in range(100))
BAD = {
    "": "data.csv: the file is empty",
    " \n\n": "data.csv: the file is empty",
    "a,b,y\n": "no rows of data",
    "a,b,c\n" + ROWS: "no column 'y'; the columns are 'a', 'b', 'c'",
    "a,b,y\n1,2,3\n4,5,6\n": "a value in 2 rows; at least 10",
    "a,b,y\n1,oops,3\n" + ROWS: "data.csv, row 2, column 'b': 'oops' is not a plain number",
    "a,b,y\n" + ROWS + "\n1,oops,3\n": "row 103, column 'b': 'oops'",
    "a,b,y\n" + ROWS + "1,-inf,3\n": "row 102, column 'b': the value is infinite",
    "a,b,y\n" + ROWS + "1,2": "row 102: has 2 cells where the table has 3",
    "a,b,y\n" + ROWS + "1,2,3,4\n": "row 102: has 4 cells",
    "a,b,y\n1,2,3,4\n" + ROWS: "row 2: has 4 cells",
    "a,b,y\n" + ROWS + '1,"2,3\n' + ROWS: "row 102",
    "a,a,y\n" + ROWS: "columns 1 and 2 are both named 'a'",
    "a,b,y\n" + ROWS.replace(",", " kg,", 100): "row 2, column 'a': '0 kg'",
    "a\ty\n" + "".join(f"1,{i}00\t{i}\n" for i in range(10)): "decimal mark in '1,000'",
    "a,y\n" + "1,cat\n2,dog\n" * 9: "the target 'y' holds text",
    "a,y\n" + "1,2\n1,3\n" * 9: "no column is left",
    "a,é,y\n".encode("latin-1") + ROWS.encode(): "not UTF-8",
}


@pytest.mark.parametrize("content", BAD, ids=BAD.values())
def test_bad_input_is_named(write, content):
    with pytest.raises(InputError, match=re.escape(BAD[content])):
        read_table(write(content), target="y")


@pytest.mark.parametrize("name", ["a.xlsx", "a.xls", "a.npy", "a.mat"])
def test_damaged_binary_files_are_refused(write, name):
    with pytest.raises(InputError, match=f"{name}: damaged"):
        read_table(write(b"PK\x03\x04 nothing of the kind" * 20, name), target=1)


def test_a_pickle_in_an_npy_file_is_refused(folder):
    np.save("a.npy", np.full((12, 2), {}, dtype=object))
    with pytest.raises(InputError, match="not a matrix of numbers"):
        read_table("a.npy", target=1)


def test_sizes_are_refused_before_parsing(write, houses, monkeypatch):
    path = write(csv(houses))
    monkeypatch.setattr(pd, "read_csv", None)
    monkeypatch.setattr(limits, "MAX_CELLS", 100)
    with pytest.raises(InputError, match="cells is past the limit of 100"):
        read_table(path, target="price")
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 100)
    with pytest.raises(InputError, match="bytes is past the limit of 100"):
        read_table(path, target="price")


def test_a_stray_cell_in_a_workbooks_far_corner_is_refused(folder):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["AZ1000000"] = 1
    book.save("far.xlsx")
    with pytest.raises(InputError, match="52,000,000 cells in a sheet is past the limit"):
        read_table("far.xlsx", target=1)


@pytest.mark.parametrize(
    ("name", "options", "shape", "n_groups"),
    [
        ("energy/ENB2012_data.xlsx", {"target": "Y1", "ignore": ["Y2"]}, (768, 8), 768),
        ("tables/Concrete_Data.xls", {"target": -1}, (1030, 8), 996),
        ("tables/airfoil_self_noise.dat", {"target": 6}, (1503, 5), 1503),
        ("tables/winequality-red.csv", {"target": "quality"}, (1599, 11), 1359),
        ("tables/naval.txt", {"target": -1, "ignore": [-2]}, (11934, 14), 11934),
    ],
)
def test_published_tables_read_as_they_are(real_data, name, options, shape, n_groups):
    table = read_table(real_data(name), **options)
    assert table.features.shape == shape
    assert len(np.unique(table.features, axis=0)) == len(set(table.groups)) == n_groups
