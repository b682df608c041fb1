"""`proofkit kernel`, and the files that it reads."""

import json
import sys
from fractions import Fraction

import numpy as np
import psutil
import pytest
from click.testing import CliRunner

from proofkit import ntk
from proofkit.cli import commands
from proofkit.formats.tables import read_table
from proofkit.language import InputError

X = [[1234.5, -0.25], [0.125, 3.0]]
OPTIONS = ["--activation", "relu", "--depth", "2", "--beta", "0.1"]


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "x.csv").write_bytes(text.encode())
        return tmp_path / "x.csv"

    return save


def run(*arguments):
    return CliRunner().invoke(commands, ["kernel", *OPTIONS, *map(str, arguments)])


@pytest.mark.parametrize(
    "text",
    [
        "1234.5,-0.25\n0.125,3",
        "\ufeffa,b\r\n1234.5,-0.25\r\n\r\n,\r\n0.125,3\r\n",
        "Survey, wave 3\nExported,2024\n\na,b\n1234.5,-0.25\n0.125,3\n",
        "2024\nx;y\n1.234,5;-0,25\n0,125;3\n",
        "sep=;\n1234,5;\u22120,25;\n0,125;3;\n",
        "a\tb\n1234.5\t-0.25\na\tb\n0.125\t3\n",
        "# saved by NumPy\n  1.2345e+03  -2.5e-01\n  1.25e-01 3e0\n",
        '"1,234.5", -0.25\n"0.125", 3\n',
        ",0,1\n0,1234.5,-0.25\n1,0.125,3\n",
        '"","a","b"\n"first",1234.5,-0.25\n"second",0.125,3\n',
        ",,\n,a,b\n,1234.5,-0.25\n,0.125,3\n",
        "a,b\n-,-\n1234.5,-0.25\n0.125,3\n",
    ],
)
def test_files_as_people_save_them(saved, text):
    assert read_table(saved(text)).tolist() == X
    assert np.vectorize(Fraction)(read_table(saved(text), exact=True)).tolist() == X


@pytest.mark.parametrize("text", ["1.5\n-2\n", "x\n1.5\n-2\n", "1.5,\n-2,\n", '"1,5"\n-2\n'])
def test_one_column(saved, text):
    assert read_table(saved(text)).tolist() == [[1.5], [-2]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,2\n3,nan\n", "line 2, column 2: the value is NaN"),
        ("NA,NA\n1,2\n", "line 1, column 1: the value is missing"),
        ("1,2x\n3,4\n", "line 1, column 2: '2x' is not a number"),
        ("1,2\n3,4,5\n6,7\n", "ragged rows: line 2 has 3 values"),
        ("1\n3,4\n6,7\n", "ragged rows: line 1 has 1 value"),
        ("1,2\nc,d\n3,4\n", "line 2, column 1"),
        ("1,2,3\n4,5\nc,d,e\n3,4,5\n", "line 2"),
        ("1,234;5\n6;7\n", "decimals or thousands"),
        ("1,5;2.5\n6;7\n", "decimal point"),
        ("0,1,2\n0.5,1.5,2.5\n", "may be a header"),
        ('x\n""\n2\n', "line 2: the value is missing"),
        ("1.5,2\n#####,3\n", "line 2, column 1"),
        (",a,b\nfirst,1,2\nTotal,1,2\n", "line 3: the row 'Total'"),
        ("a,b\n", "no rows of numbers"),
    ],
)
def test_bad_files_name_the_place(saved, text, message):
    with pytest.raises(InputError, match=message):
        read_table(saved(text))


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252", "mac_roman", "shift_jis"])
def test_a_spreadsheet_may_choose_the_encoding(tmp_path, encoding):
    (tmp_path / "x.csv").write_bytes("°C\t±\r\n1234,5\t-0,25\r\n0,125\t3\r\n".encode(encoding))
    assert read_table(tmp_path / "x.csv").tolist() == X


@pytest.mark.parametrize(
    ("text", "table"),
    [
        ("1,2\n3,4\n", [[1, 2], [3, 4]]),
        ("1,0\n2,1\n", [[1, 0], [2, 1]]),
        ("0,1\n", [[0, 1]]),
        ("0.0,1.0\n0.5,2.5\n", [[0, 1], [0.5, 2.5]]),
        ("a,b\n0,1\n5,3\n", [[0, 1], [5, 3]]),
        ("x,y\n1,5\n2,3\n3,4\n", [[1, 5], [2, 3], [3, 4]]),
        ("Title\n0.5,1.5\n2,3\n", [[0.5, 1.5], [2, 3]]),
        ("Title\n4,-5\n2,3\n", [[4, -5], [2, 3]]),
        ("Title,\n4,5\n2,3\n", [[4, 5], [2, 3]]),
        ("sep=;\nx\n0,5\n1,25\n", [[0.5], [1.25]]),
        ("1\u00a0234.5\n2\u00a0000.5\n", [[1234.5], [2000.5]]),
    ],
)
def test_contents_that_settle_their_reading(saved, text, table):
    assert read_table(saved(text)).tolist() == table


HEADER, LABELS = ("--header", "--no-header"), ("--row-labels", "--no-row-labels")
DECIMAL = ("--decimal comma", "--decimal point")


@pytest.mark.parametrize(
    ("text", "options", "one_way", "other_way"),
    [
        ("0,1\n7.5,2\n", HEADER, [[7.5, 2]], [[0, 1], [7.5, 2]]),
        ("0,1\n0,1\n", HEADER, [[0, 1]], [[0, 1], [0, 1]]),
        ("0\n7.5\n", HEADER, [[7.5]], [[0], [7.5]]),
        ("Title\n0;1\n7,5;2\n", HEADER, [[7.5, 2]], [[0, 1], [7.5, 2]]),
        ("1,2\n.5,.5\n.1,.1\n", HEADER, [[0.5, 0.5], [0.1, 0.1]], [[1, 2], [0.5, 0.5], [0.1, 0.1]]),
        ("2019,2020\n5,7\n", HEADER, [[5, 7]], [[2019, 2020], [5, 7]]),
        ('"9","4"\n5,7\n', HEADER, [[5, 7]], [[9, 4], [5, 7]]),
        ("1,7\n2,5\n3,9\n", LABELS, [[7], [5], [9]], [[1, 7], [2, 5], [3, 9]]),
        ("0,0.5\n1,2.5\n", LABELS, [[0.5], [2.5]], [[0, 0.5], [1, 2.5]]),
        ("case,v\n1,7\n2,5\n3,9\n", LABELS, [[7], [5], [9]], [[1, 7], [2, 5], [3, 9]]),
        ("user_id,v\n17,7\n12,5\n", LABELS, [[7], [5]], [[17, 7], [12, 5]]),
        (",v\n0.5,7\n1.5,5\n", LABELS, [[7], [5]], [[0.5, 7], [1.5, 5]]),
        ('"a" "b"\n"4" 0.5 2\n"9" 1 3\n', LABELS, [[0.5, 2], [1, 3]], [[4, 0.5, 2], [9, 1, 3]]),
        ("x\n7,5\n1,25\n", DECIMAL, [[7.5], [1.25]], [[7, 5], [1, 25]]),
        ("x\n7.000,5\n", DECIMAL, [[7000.5]], [[7, 5]]),
        ("7,05\n-0,5\n", DECIMAL, [[7.05], [-0.5]], [[7, 5], [0, 5]]),
        ("1,234;5\n", DECIMAL, [[1.234, 5]], [[1234, 5]]),
        ("1.234;5\n", DECIMAL, [[1234, 5]], [[1.234, 5]]),
        ('"1,234","5"\n', DECIMAL, [[1.234, 5]], [[1234, 5]]),
    ],
)
def test_a_doubt_is_named_with_the_options_that_settle_it(saved, text, options, one_way, other_way):
    refused = run(saved(text), "--json")
    assert (refused.exit_code, refused.stdout) == (2, "")
    for option, table in zip(options, (one_way, other_way), strict=True):
        assert option in refused.stderr
        wanted = ntk.limit(table, activation="relu", depth=2, beta=0.1).ntk.tolist()
        assert json.loads(run(saved(text), "--json", *option.split()).stdout)["ntk"] == wanted


@pytest.mark.parametrize(
    ("text", "option"),
    [
        ("x,y\n0,5,1,25\n", "--decimal"),
        ("x\n1,234.5\n", "--decimal"),
        ("1\u00a0234,5\n2\u00a0000,5\n", "--decimal"),
        ("x\n1 234\n", "--decimal"),
        ("(0.5)\n2\n", "--header"),
        ("name,v\nfirst,1\nsecond,2\n", "--row-labels"),
    ],
)
def test_other_doubts_name_their_option(saved, text, option):
    with pytest.raises(InputError, match=option):
        read_table(saved(text))


def test_json_and_npz_hold_the_kernels_between_two_files(saved, tmp_path):
    np.save(tmp_path / "other.npy", np.array([[1, 2]], dtype=np.int8))
    result = run(
        saved("1234.5,-0.25\n0.125,3"), tmp_path / "other.npy", "--json", "--out", tmp_path / "k.npz"
    )
    wanted = ntk.limit(X, [[1, 2]], activation="relu", depth=2, beta=0.1)
    assert json.loads(result.stdout) == {"nngp": wanted.nngp.tolist(), "ntk": wanted.ntk.tolist()}
    with np.load(tmp_path / "k.npz") as file:
        assert np.array_equal(file["ntk"], wanted.ntk)


def test_digits_read_decimals_exactly(saved):
    found = json.loads(run(saved("0.1;0.3\n"), "--digits", 30, "--json").stdout)
    # Σ¹ = 0.06, Σ² = 0.04 and Θ² = 0.07; the nearest floats would be off in the 17th digit.
    assert abs(Fraction(found["ntk"][0][0]) - Fraction(7, 100)) <= Fraction(found["radius"]) < 1e-31


def test_failures_exit_with_code_2(saved, tmp_path):
    np.save(tmp_path / "wide.npy", np.ones((2, 3)))
    np.save(tmp_path / "nan.npy", [[1, np.nan]])
    np.save(tmp_path / "tall.npy", np.ones((10**6, 1), dtype=np.int8))
    (tmp_path / "cut.npy").write_bytes((tmp_path / "wide.npy").read_bytes()[:-8])
    good = saved("1,2\n")
    (tmp_path / "blank.csv").write_text("a,b,c\n1,2,\n3,4,\n")
    np.savez(tmp_path / "x.npz", x=np.ones((2, 2)))
    for arguments, message in [
        ([good, tmp_path / "wide.npy"], "wide.npy has 3 columns"),
        ([tmp_path / "nan.npy"], "nan.npy[0, 1] is NaN"),
        ([tmp_path / "tall.npy"], "too large for memory"),
        ([tmp_path / "x.npz"], "save the matrix as .npy or CSV"),
        ([tmp_path / "blank.csv"], "the column 'c' has no values"),
        ([tmp_path / "cut.npy"], "not a complete .npy file"),
        ([good, "--activation", "sqrt(Abs(x))"], "Lipschitz"),
        ([good, "--beta", "small"], "beta must be"),
        ([good, "--out", good / "k.npz"], "not a folder"),
    ]:
        result = run(*arguments)
        assert (result.exit_code, message in result.stderr) == (2, True), result.output


@pytest.mark.skipif(sys.platform != "linux", reason="reads limits that only Linux has")
def test_a_cap_below_the_free_memory_is_named(tmp_path, monkeypatch):
    import resource

    np.save(tmp_path / "x.npy", np.ones((10_000, 1)))
    (tmp_path / "cap").write_text(str(10**9))
    with monkeypatch.context() as patch:
        patch.setattr("proofkit.ntk.memory.CONTAINER_CAPS", [tmp_path / "cap"])
        assert "free in this container" in run(tmp_path / "x.npy").stderr
    before = resource.getrlimit(resource.RLIMIT_AS)
    resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + 5 * 10**8, before[1]))
    try:
        assert "free under ulimit -v" in run(tmp_path / "x.npy").stderr
    finally:
        resource.setrlimit(resource.RLIMIT_AS, before)
