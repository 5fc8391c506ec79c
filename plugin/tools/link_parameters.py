"""The parameters that both linkage tools share."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from qgis.core import (
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterField,
    QgsProcessingParameterString,
)

from ..job import Job
from . import parameters as ask
from .parameters import LayerKind, Parameter


def table(name: str, title: str, help_text: str, optional: bool = False) -> Parameter:
    parameter = QgsProcessingParameterFeatureSource(
        name, title, [LayerKind.TypeVector], None, optional
    )
    return ask.described(parameter, help_text)


def tables() -> Iterator[Parameter]:
    yield table("INPUT", "First table", "A layer or a plain table. Every row of it is kept.")
    yield table("INPUT_2", "Second table", "Its fields are joined to the rows that they link to.")


def field_lists(name: str, title: str, help_text: str) -> Iterator[Parameter]:
    """Any kind of field is offered, since numbers are often stored as text."""
    for suffix, which in (("", "first"), ("_2", "second")):
        parameter = QgsProcessingParameterField(
            name + suffix,
            f"{title} of the {which} table",
            parentLayerParameterName="INPUT" + suffix,
            allowMultiple=True,
            optional=True,
        )
        yield ask.described(parameter, help_text)


def settings_and_outputs() -> Iterator[Parameter]:
    help_text = "Holds the partner's key, in the rows where that is known."
    yield ask.field("KNOWN", "Field of known partners", help_text)
    help_text = "The field whose values the known partners are named by."
    yield ask.field("KEY_2", "Key of the second table", help_text, parent="INPUT_2")
    help_text = "At 0, the best full assignment."
    yield ask.number("THRESHOLD", "Least probability of a link", help_text, 0, 0.5, maxValue=1)
    most_false = ask.number(
        "MAX_FALSE",
        "Greatest share of false links (0 to 1)",
        "Instead of the threshold: link as many as keep the expected share of false ones under it.",
        least=0,
        maxValue=1,
    )
    yield ask.advanced(most_false)
    help_text = "An earlier run's review table, with DECISION set to 1 for a link and 0 for none."
    yield table("DECISIONS", "Decisions", help_text, optional=True)
    prefix = QgsProcessingParameterString("PREFIX", "Prefix for joined fields", optional=True)
    yield ask.described(prefix, "Put before the names of the second table's fields.")

    kind = LayerKind.TypeVector
    help_text = "The first table with each partner's fields and LINK_PROB."
    yield ask.sink("OUTPUT", "Linked", help_text, kind, optional=False)
    yield ask.sink("NON_MATCHING", "Unlinked, first table", "Its rows that have no partner.", kind)
    yield ask.sink(
        "NON_MATCHING_2", "Unlinked, second table", "Its rows that have no partner.", kind
    )
    yield ask.sink("REVIEW", "Review", "Doubtful pairs side by side, to decide on.", kind)
    yield ask.sink("LINES", "Lines", "From each feature to its partner.", LayerKind.TypeVectorLine)
    yield ask.report("What each field contributed, the probabilities, and the errors to expect.")


def cutoff(job: Job) -> dict[str, Any]:
    return {"threshold": job.number("THRESHOLD"), "max_false": job.number("MAX_FALSE")}
