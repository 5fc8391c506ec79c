"""The report on a linkage."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from html import escape

from ...algorithms import Links
from ..job import Job
from . import charts, page

WIDEST_BAR = 20  # em


def write_link_report(job: Job, subject: str, links: Links, findings: Sequence[str]) -> None:
    page.write_page(job, subject, findings, _sections(links))


def _sections(links: Links) -> Iterator[str]:
    if links.contributions:
        most = max(1e-9, *links.contributions.values())
        rows = (
            [
                escape(name),
                f'<b style="width:{WIDEST_BAR * max(0, bits) / most:.1f}em"></b>{bits:.1f}',
            ]
            for name, bits in sorted(links.contributions.items(), key=lambda item: -item[1])
        )
        yield page.section(
            "What each field contributed",
            "How far it sets links apart from other likely pairs. Each bit doubles the odds.",
            page.table(["Evidence", "Bits"], rows),
        )
    if len(links.pairs):
        others = links.pair_probability[~links.is_linked]
        yield page.section(
            "Probabilities",
            "Of all pairs that have some chance. Those in the middle are worth a review.",
            charts.link_probabilities(links.probability[links.partner >= 0], others),
        )
    numbers = [
        f"{(links.partner >= 0).sum():,}",
        f"{links.expected_false:,.1f}",
        f"{links.expected_missed:,.1f}",
    ]
    yield page.section(
        "Errors to expect",
        "From the probabilities. A pair that has nothing in common is missed and not counted.",
        page.table(["Links", "Expected false", "Expected missed"], [numbers]),
    )
