"""import-linter reads each folder as one node, which is too coarse for the methods of the proof search."""

from graphlib import TopologicalSorter

import grimp


def test_no_module_of_the_proof_search_imports_itself_through_others():
    graph = grimp.build_graph("proofkit", cache_dir=None)
    modules = graph.find_descendants("proofkit.search.prove")
    order = TopologicalSorter({module: graph.find_modules_directly_imported_by(module) for module in modules})
    assert modules <= set(order.static_order())
