"""The one exception that users are meant to read."""


class InputError(ValueError):
    """A mistake in a file or a setting. The message is one sentence: cause, then remedy."""


class AmbiguousFileError(InputError):
    """A file that can be read in more than one way. Setting `option` to a choice settles it."""

    def __init__(self, cause: str, option: str, choices: dict[str, str]) -> None:
        flag = "--" + option.replace("_", "-")
        super().__init__(f"{cause}: say which with {flag} {' or '.join(choices)}.")
        self.cause, self.option, self.choices = cause, option, choices


class NoClaimsError(InputError):
    """A file with no rows of claims, which among many parts is no mistake."""
