"""The `oddsmith` command, which the wheel installs."""

import sys
from typing import NoReturn

from oddsmith import _engine


def main() -> NoReturn:
    _engine.run_command(sys.argv)


if __name__ == "__main__":
    main()
