"""The data card: what an export holds, for the person who trains on it."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from dropturk.datasets.export_numbers import CARD_VERSION
from dropturk.datasets.models import Origin
from dropturk.exports.models import Export


@dataclass
class CardCounts:
    """Counted from what is written, so that the card cannot disagree with the files."""

    words: Counter[str] = field(default_factory=Counter)
    lines: Counter[str] = field(default_factory=Counter)
    pages: Counter[str] = field(default_factory=Counter)
    origins: Counter[str] = field(default_factory=Counter)
    flags: Counter[str] = field(default_factory=Counter)
    left_out: Counter[str] = field(default_factory=Counter)
    documents: set[int] = field(default_factory=set)
    answers: int = 0
    strokes: int = 0
    confidence: float = 0

    def add(self, split: str, origin: str, flag: str, confidence: float, is_line: bool) -> None:
        (self.lines if is_line else self.words)[split] += 1
        self.origins[origin] += 1
        if flag:
            self.flags[flag] += 1
        if origin != Origin.IMPORTED:
            self.confidence += confidence

    @property
    def estimated_accuracy(self) -> float | None:
        """The mean confidence. Imported labels are taken on trust, so they have no say."""
        judged = self.origins.total() - self.origins[Origin.IMPORTED]
        return round(self.confidence / judged, 4) if judged else None


def card_of(export: Export, tally: CardCounts) -> dict[str, Any]:
    """It holds no date and no name of the export, so the same labels give the same bytes."""
    return {
        "version": CARD_VERSION,
        "datasets": sorted(dataset.name for dataset in export.datasets.all()),
        "format": export.format,
        "privacy": export.current_privacy.value,
        "filters": export.options,
        "documents": len(tally.documents),
        "words": dict(sorted(tally.words.items())),
        "lines": dict(sorted(tally.lines.items())),
        "strokes": tally.strokes,
        "pages": dict(sorted(tally.pages.items())),
        "answers": tally.answers,
        "origins": dict(sorted(tally.origins.items())),
        "flags": dict(sorted(tally.flags.items())),
        "left_out": {reason: count for reason, count in sorted(tally.left_out.items()) if count},
        "estimated_accuracy": tally.estimated_accuracy,
    }


def counts_of(card: dict[str, Any]) -> dict[str, dict[str, int]]:
    """The card's tables under their headings, leaving out empty ones."""
    tables = {
        "Words": card["words"],
        "Lines": card.get("lines", {}),
        "Pages": card["pages"],
        "Origins": {Origin(origin).label: count for origin, count in card["origins"].items()},
        "Flagged": card["flags"],
        "Left out": card["left_out"],
    }
    return {heading: dict(sorted(counts.items())) for heading, counts in tables.items() if counts}


def readme(export: Export, card: dict[str, Any]) -> str:
    lines = [
        f"# {', '.join(card['datasets'])}",
        "",
        f"- Privacy class: **{card['privacy']}**. It also covers any model trained on this.",
        f"- Format: {export.layout.title}. {export.layout.summary}",
        f"- Filters: {export.filters}.",
        f"- Documents: {card['documents']:,}.",
    ]
    if card["answers"]:
        lines.append(f"- Answers: {card['answers']:,}.")
    if (accuracy := card["estimated_accuracy"]) is not None:
        lines.append(
            f"- Estimated accuracy: {accuracy:.1%}, the mean confidence of all but imported labels."
        )
    if export.layout.pages:
        lines.append(
            "- Pages under `partial/` have words with no label, or nobody has checked that every "
            "word has a box. Do not train or score a detector on them."
        )
    lines.append("- Check the files with `sha256sum -c SHA256SUMS`.")
    if card["strokes"]:
        lines.append("- `strokes/` has the InkML that each image of the same name was drawn from.")
    if steps := export.layout.steps:
        lines += ["", *(f"{number}. {step}" for number, step in enumerate(steps, 1))]
    for heading, counts in counts_of(card).items():
        lines += ["", f"| {heading} | Count |", "|---|--:|"]
        lines += [f"| {name} | {count:,} |" for name, count in counts.items()]
    return "\n".join(lines) + "\n"
