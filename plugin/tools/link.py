"""Link records."""

from __future__ import annotations

from collections.abc import Iterator
from typing import ClassVar

from qgis.core import QgsProcessingException

from ..job import Job
from . import link_parameters as linking
from . import parameters as ask
from .parameters import Parameter
from .tool import Tool


class LinkTool(Tool):
    NAME = "link"
    TITLE = "Link records"
    GROUP = "Linkage"
    TAGS = "join, fuzzy, match, record linkage, conflate, entity resolution, merge"
    SUMMARY = "Joins two tables of the same things that have no common key."
    HELP = (
        "Pick two layers or tables and press Run. Text, numbers, dates and location are compared, "
        "and how much each counts is learnt from the data. The log lists the fields that were "
        "paired.\n"
        "Each row gets its partner's fields and LINK_PROB. To settle doubtful pairs, save the "
        "<b>review</b> table, fill in DECISION with 1 or 0, and give it back as <b>decisions</b>."
    )
    NUMBERS: ClassVar = {"NUM_LINKS": "Number of links"}

    def parameters(self) -> Iterator[Parameter]:
        yield from linking.tables()
        help_text = (
            "Compared pair by pair, in order. Empty: they are paired by name and content, leaving "
            "out row numbers and unrelated ids."
        )
        yield from linking.field_lists("FIELDS", "Fields", help_text)
        yield ask.flag("USE_LOCATION", "Compare locations", "Where both have geometry.", True)
        yield ask.metres("MAX_DISTANCE", "Greatest distance", "Features further apart never link.")
        options = ["One to one", "Several rows of the first table may share a partner"]
        yield ask.choice("CARDINALITY", "Kind of link", "How many rows may link to one.", options)
        help_text = "Numbers with no counterpart in the other table, as further evidence."
        yield from map(ask.advanced, linking.field_lists("MEASURES", "Measures", help_text))
        yield from linking.settings_and_outputs()

    def work(self, job: Job) -> None:
        from ...algorithms import link_records
        from ..layers.link_layers import write_link_outputs
        from ..layers.tables import locations, read_table, settled_pairs

        first = read_table(job, "INPUT", job.progress(0, 0.07))
        second = read_table(job, "INPUT_2", job.progress(0.07, 0.15))
        for name in ("FIELDS", "MEASURES"):
            counts = len(first.names(job, name)), len(second.names(job, f"{name}_2"))
            if counts[0] != counts[1] and (name == "FIELDS" or not all(counts)):
                raise QgsProcessingException(
                    f"{name} names {counts[0]} fields and {name}_2 names {counts[1]}. They need "
                    f"{'equally many' if name == 'FIELDS' else 'some each'}."
                )
        values = []
        for table, suffix, key in ((first, "", "KNOWN"), (second, "_2", "KEY_2")):
            taken = table.names(job, key) + table.names(job, f"MEASURES{suffix}")
            names = table.names(job, f"FIELDS{suffix}") or [
                n for n in table.columns if n not in taken
            ]
            # A table with nothing else still tells the engine how long it is.
            values.append({n: table.values(n) for n in names} or {"": [None] * len(table)})
        measures = None
        if job.wants("MEASURES"):
            measures = (
                first.measures(job, "MEASURES", "KNOWN", job.watch),
                second.measures(job, "MEASURES_2", "KEY_2", job.watch),
            )
        has_places = job.flag("USE_LOCATION") and first.is_located and second.is_located
        one_to_one = job.choice("CARDINALITY", ("one", "many")) == "one"
        known, forbidden = settled_pairs(job, first, second, one_to_one)
        links = link_records(
            values[0],
            values[1],
            fields=list(zip(first.names(job, "FIELDS"), second.names(job, "FIELDS_2"))) or None,
            locations=locations(job, first, second) if has_places else None,
            geographic=first.frame.geographic,
            max_distance=job.number("MAX_DISTANCE"),
            measures=measures,
            one_to_one=one_to_one,
            known=known,
            forbidden=forbidden,
            progress=job.progress(0.15, 0.88),
            **linking.cutoff(job),
        )
        write_link_outputs(job, first, second, links, job.progress(0.88, 1))
