"""What a check reports."""

from typing import NamedTuple


class Finding(NamedTuple):
    rule: str  # a stable id, such as "broken-link"
    path: str  # within the bundle
    line: int  # 0 for the file as a whole
    message: str
    fix: str = ""
    subject: str = ""  # what tells it from others of its rule in the same file

    def __str__(self) -> str:
        place = f"{self.path}:{self.line}" if self.line else self.path
        return f"{place}: {self.message}" + (f"; {self.fix}" if self.fix else "")
