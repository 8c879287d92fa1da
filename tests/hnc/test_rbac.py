"""The example roles in docs/rbac are enough for forester, and give no more than they say."""

from harness.rbac import install, member


def test_hnc_lets_an_operator_move_between_trees(hnc, forester):
    install(hnc, "monitor.yaml", "operator.yaml")
    member(hnc, "operator")
    old, new = hnc.namespace(hnc.name("old")), hnc.namespace(hnc.name("new"))
    team = hnc.namespace(hnc.name("team"), old)
    forester.use(hnc, "operator")
    forester.run("move", team, "--parent", new, "--yes")
    assert hnc.parent_of(team) == new
