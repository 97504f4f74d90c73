"""What tarazu raises."""

from typing import Any

from tarazu.wording.messages import Message


class TarazuError(Exception):
    """The root of every error that tarazu raises on purpose. It takes what a `Message` takes."""

    def __init__(self, code: str, /, **details: Any) -> None:
        super().__init__(code)
        self.message = Message(code, **details)

    def text(self, lang: str = "en", in_shell: bool = False) -> str:
        """The message in English (en) or Persian (fa), with options spelt for Python or for the shell."""
        return self.message.text(lang, in_shell)

    def __str__(self) -> str:
        return self.text()


class OptionError(TarazuError, ValueError):
    """An option is missing, malformed or at odds with another."""


class InputError(TarazuError, ValueError):
    """The data cannot be read, or can be read in more than one way."""


class LimitError(InputError):
    """The data is past a stated limit."""
