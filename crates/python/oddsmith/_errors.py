"""The exceptions. Each names its public module, for tracebacks and for pickles that last."""


class Error(Exception):
    """Why there is no answer. It prints as on the command line.

    `message` is the first problem in one line. `line` and `column` count from 1, and are None if
    the problem is not in a model's text.
    """

    __module__ = "oddsmith"

    def __init__(
        self,
        text: str,
        message: str | None = None,
        line: int | None = None,
        column: int | None = None,
    ) -> None:
        super().__init__(text)
        self.message = text if message is None else message
        self.line = line
        self.column = column


class FaultError(Error, ValueError):
    """Something is wrong in the model or the position."""

    __module__ = "oddsmith"


class UsageError(Error, ValueError):
    """Something is wrong in an argument, an option or a param's value."""

    __module__ = "oddsmith"


class LimitError(Error):
    """The work reached a limit with no answer."""

    __module__ = "oddsmith"


class UnmetError(Error):
    """A condition given as `expect` does not hold, or a search found nothing."""

    __module__ = "oddsmith"


class ModelWarning(UserWarning):
    """Something in a model may not be meant, or bears on how to read its answer."""

    __module__ = "oddsmith"
