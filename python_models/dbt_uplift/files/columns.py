"""What the settings say about a file's columns."""

from collections.abc import Iterable
from dataclasses import dataclass


class UnreadableFile(Exception):
    """Its message completes the sentence 'The file "x.csv" ...', and says what to do."""


@dataclass(frozen=True)
class Columns:
    """Names in lower case."""

    named: frozenset[str] = frozenset()
    id: str | None = None
    labels: frozenset[str] = frozenset()  # stay text, however they look
    times: frozenset[str] = frozenset()  # stay instants, if they have offsets
    excluded: frozenset[str] = frozenset()
    reads_all: bool = True
    texts: frozenset[str] = frozenset()  # a trained model knows them as text

    def is_typed(self, name: str) -> bool:
        """A column that nothing reads stays text, and may be as ambiguous as it likes."""
        is_read = name in self.named or (self.reads_all and name not in self.excluded)
        return is_read and name != self.id and name not in self.labels | self.texts

    def count_named(self, cells: Iterable[object]) -> int:
        return len(self.named & {str(cell).strip().lower() for cell in cells})
