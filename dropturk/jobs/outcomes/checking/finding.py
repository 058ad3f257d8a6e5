from typing import Literal, NamedTuple


class Difference(NamedTuple):
    kind: Literal["crop", "task", "answer", "job", "batch", "scan", "document"]
    pk: int
    fault: str

    def __str__(self) -> str:
        return f"{self.kind.capitalize()} {self.pk}: {self.fault}."
