"""Text for a terminal or a log. A file's name or a label must not be able to steer the one, or fake a line."""

import logging

_ESCAPES = {code: f"\\x{code:02x}" for code in (*range(32), *range(127, 160)) if code != ord("\t")}


def escaped(text: str) -> str:
    """With control characters, and bytes that are not UTF-8, written as escapes."""
    return text.translate(_ESCAPES).encode(errors="backslashreplace").decode()


class EscapingFormatter(logging.Formatter):
    """Keeps each message to one line."""

    def formatMessage(self, record: logging.LogRecord) -> str:
        return escaped(super().formatMessage(record).strip())
