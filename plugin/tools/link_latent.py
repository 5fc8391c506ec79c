"""Link records with no shared fields."""

from __future__ import annotations

from collections.abc import Iterator
from typing import ClassVar

from ..job import Job
from . import link_parameters as linking
from . import parameters as ask
from .parameters import Parameter
from .tool import Tool


class LinkLatentTool(Tool):
    NAME = "linklatent"
    TITLE = "Link records with no shared fields"
    GROUP = "Linkage"
    TAGS = "join, match, record linkage, latent, principal components, canonical correlation"
    SUMMARY = "Joins two tables that measure the same things in different ways."
    HELP = (
        "For two tables of numbers, such as two surveys of the same sites, that have no field in "
        "common. Each is reduced to a few components, and those are lined up.\n"
        "Give some <b>known pairs</b> if you can: real tables nearly always need them. If the data "
        "holds no evidence of links, the result is no links, and the log says why."
    )
    NUMBERS: ClassVar = {"NUM_LINKS": "Number of links"}

    def parameters(self) -> Iterator[Parameter]:
        yield from linking.tables()
        help_text = "Empty: every field of numbers that is no key."
        yield from linking.field_lists("MEASURES", "Measures", help_text)
        yield ask.whole_number("COMPONENTS", "Components", "The most to line up. Empty: chosen.")
        yield from linking.settings_and_outputs()

    def work(self, job: Job) -> None:
        from ...algorithms import link_measures
        from ..layers.link_layers import write_link_outputs
        from ..layers.tables import read_table, settled_pairs

        first = read_table(job, "INPUT", job.progress(0, 0.1))
        second = read_table(job, "INPUT_2", job.progress(0.1, 0.2))
        known, forbidden = settled_pairs(job, first, second, one_to_one=True)
        links = link_measures(
            first.measures(job, "MEASURES", "KNOWN", job.progress(0.2, 0.35)),
            second.measures(job, "MEASURES_2", "KEY_2", job.progress(0.35, 0.5)),
            components=job.whole_number("COMPONENTS"),
            known=known,
            forbidden=forbidden,
            progress=job.progress(0.5, 0.85),
            **linking.cutoff(job),
        )
        write_link_outputs(job, first, second, links, job.progress(0.85, 1))
