"""A tenant whose context names no namespace, against HNC itself."""

import pytest

from harness.system import wait_until


@pytest.mark.parametrize("way", ["delete", "undo"])
def test_the_parent_confirms_a_deletion(hnc, forester, way):
    shop, child = hnc.names("shop", "child")
    hnc.admit("admin", hnc.namespace(shop))
    forester.use(hnc, "tenant")
    forester.run("create", child, "--parent", shop, "--yes")
    wait_until(lambda: forester.run("tree", child, status=None).returncode == 0, "the right to read it")
    # A tenant cannot list every kind, so an undo cannot know that the namespace is empty.
    forester.run(way, child if way == "delete" else "--force", "--yes")
    assert child not in hnc.hierarchy(shop).get("status", {}).get("children", [])
