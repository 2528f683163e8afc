"""The one error that users are meant to see."""

from collections.abc import Iterable


class InputError(ValueError):
    """Bad input, told in one line. The window shows it beside `field`, if that names one.

    Where the user has to choose, `options` are the values for that field to offer as buttons.
    """

    def __init__(self, message: str, field: str | None = None, options: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.field, self.options = field, tuple(options)
