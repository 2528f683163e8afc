"""The one error that users are meant to see."""


class InputError(ValueError):
    """Bad input, told in one line. The window shows it beside `field`, if that names one."""

    def __init__(self, message: str, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field
