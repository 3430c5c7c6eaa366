"""Errors that users can act on. The command line prints them as one line, without a traceback."""

from typing import Any, Self

from ner_system.messages import Message


class NersysError(Exception):
    """Raised with a key of the catalogue and its parameters: `InputError("too_large.text", limit=5)`.

    `message` gives the cause and the fix. `code`, the key up to its first dot, is a stable name for programs.
    """

    def __init__(self, key: str, /, **parameters: Any) -> None:
        message = Message(key, **parameters)
        self.message: str = message
        self.code = message.code
        super().__init__(self.message)

    @classmethod
    def of(cls, message: str, code: str) -> Self:
        """An error with a message that was made earlier, such as a worker's or a stored failure's."""
        error = cls.__new__(cls, message)
        error.message, error.code = message, code
        return error

    def in_file(self, path: object) -> Self:
        """The same error, with the file's name in front."""
        return self.of(Message("in_file", path=str(path), cause=self.message), self.code)

    def __reduce__(self) -> tuple[Any, ...]:
        return self.of, (self.message, self.code), vars(self)


class InputError(NersysError):
    """A document, corpus or import file cannot be read."""


class RuleError(NersysError):
    """A rule file is broken, or a rule ran out of time."""


class ModelError(NersysError):
    """A model folder cannot be loaded, trained or written."""


class StoreError(NersysError):
    """The database cannot be opened, or refuses a change."""


def missing_extra(extra: str, purpose: str) -> NersysError:
    return NersysError("missing_extra", extra=extra, purpose=purpose)
