"""Errors that users can act on. The command line prints them as one line, without a traceback."""

from typing import Any, Self

from ner_system.messages import Message


class NersysError(Exception):
    """Raised with a key of the catalogue and its parameters: `InputError("too_large.text", limit=5)`.

    `message` gives the cause and the fix. `code`, the key up to its first dot, is a stable name for programs.
    """

    default_code = "error"  # TRANSITION

    def __init__(self, key: str, old_code: str | None = None, /, **parameters: Any) -> None:
        self.message: str
        if " " in key or old_code or not key.isascii():  # TRANSITION
            self.message, self.code = key, old_code or self.default_code
        else:
            message = Message(key, **parameters)
            self.message, self.code = message, message.code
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

    default_code = "bad_input"  # TRANSITION


class RuleError(NersysError):
    """A rule file is broken, or a rule ran out of time."""

    default_code = "bad_rule"  # TRANSITION


class ModelError(NersysError):
    """A model folder cannot be loaded, trained or written."""

    default_code = "bad_model"  # TRANSITION


class StoreError(NersysError):
    """The database cannot be opened, or refuses a change."""

    default_code = "database"  # TRANSITION


def missing_extra(extra: str, purpose: str) -> NersysError:
    return NersysError("missing_extra", extra=extra, purpose=purpose)
