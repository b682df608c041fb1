import pytest

from proofkit import InputError, Note, Provenance, Slip, Statement, Variable
from proofkit.formats.documents import load_document

NODE = '[[node]]\nid = "S"\nkind = "step"\n'
FULL = r"""
format = 1
sources = "A paper"

[vars]
x = { domain = "real", means = "a point" }

[define]
half = 0.5

[[node]]
id = 2.10
kind = "erratum"
text = 'About $\beta$.'
uses = 1
printed = { claim = "u > 0", for = { u = "real" } }
claim = ["x**2 >= 0", { claim = "u**2 > 0", for = { u = "real" }, given = "u > 0", about = "strictly" }]
at = { u = ["x", 0] }
constrains = []
provenance = { statement = "Literature-sourced" }
note = ["A remark.", { text = "Another.", evidence = "1 < 2" }]
slip = [{ name = "sign", replace = { "x**2 >= 0" = "x**2 <= 0" } }]
"""


@pytest.fixture
def load(tmp_path):
    def loaded(content):
        (tmp_path / "doc.toml").write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_document(tmp_path / "doc.toml")

    return loaded


def test_every_key_of_format_1(load):
    document = load(FULL)
    [node] = document.nodes
    assert (document.title, document.sources, document.define) == ("doc", ("A paper",), {"half": "0.5"})
    assert document.variables == {"x": Variable("real", "a point")}
    assert (node.id, node.uses, node.text, node.place) == ("2.10", ("1",), r"About $\beta$.", "doc.toml:11")
    assert node.printed == Statement("u > 0", {"u": "real"})
    assert node.claims == ("x**2 >= 0", Statement("u**2 > 0", {"u": "real"}, ["u > 0"], "strictly"))
    assert (node.at, node.constrains, node.provenance) == (
        {"u": ["x", "0"]},
        (),
        Provenance("Literature-sourced"),
    )
    assert node.notes == (Note("A remark."), Note("Another.", ["1 < 2"]))
    assert node.slips == (Slip("sign", {"x**2 >= 0": "x**2 <= 0"}),)


def test_a_file_saved_on_windows_is_the_same_document(load):
    assert load("\ufeff" + FULL.replace("\n", "\r\n")) == load(FULL)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (NODE + 'use = ["H"]', r"node S \(doc.toml:1\): unknown key `use`; did you mean `uses`"),
        (NODE + 'claim = { claim = "1 < 2", givn = [] }', "did you mean `given`"),
        (NODE.replace("node", "nodes"), "did you mean `node`"),
        (NODE.replace("[[node]]", "[node]"), r"starts with \[\[node\]\]"),
        ('[[node]]\nid = "S"', "missing key `kind`"),
        ('[[node]]\nkind = "step"', "node number 1 .* missing key `id`"),
        (NODE + "claim = true", "got `bool`"),
        (NODE + r'text = "$\beta$"', "single quotes"),
        (NODE + r'text = "$\theta$"', "single quotes"),
        (NODE + r'text = "$\sigma$"', "line 4.*single quotes"),
        (NODE + '[[node.line]]\nid = "1"', "no `source`"),
        ("title =\xa0'T'", r"line 1, column 8.*xa0"),
        ("format = 2\nfuture = 1", "format is 2"),
        ("a = " + "[" * 10_000, "nested too deeply"),
        (NODE.encode("utf-16"), "save the file as UTF-8"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_mistakes_are_named(load, content, message):
    with pytest.raises(InputError, match=message):
        load(content)
