"""The public names, and how results show themselves."""

from pathlib import Path

import proofkit

DOCUMENTS = Path(__file__).with_name("documents")


def test_public_names_load_and_audit_stays_a_function():
    from proofkit.audit import audit_run

    assert all(getattr(proofkit, name) for name in proofkit.__all__)
    assert callable(proofkit.audit) and callable(audit_run)


def test_results_display_themselves():
    results = proofkit.verify(DOCUMENTS / "markup.toml")
    for shown in (results, results.nodes[0], proofkit.check("1 < 2")):
        assert "certified" in repr(shown)
        assert "certified" in shown._repr_html_()
        assert "<marquee" not in shown._repr_html_()
