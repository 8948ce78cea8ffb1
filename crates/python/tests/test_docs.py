import doctest

import oddsmith


def test_the_manual_runs():
    found = doctest.testfile("docs/python.md", False, optionflags=doctest.ELLIPSIS, encoding="utf8")
    assert found.attempted > 20
    assert not found.failed


def test_the_package_example_runs():
    assert doctest.testmod(oddsmith)[:2] == (0, 2)
