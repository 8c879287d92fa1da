"""What a deletion's review says that it takes along."""


def test_files_do_not_show_a_namespace_to_be_empty(forester):
    review = forester.run("--demo", "delete", "web").stdout
    assert "only a cluster can tell" in review and "Empty" not in review
