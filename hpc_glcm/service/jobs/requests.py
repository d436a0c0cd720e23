"""What a user may ask of a solver. An option has the name and the meaning of the command's flag."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field, model_validator

from ...data.threshold import MIN_CONFIDENCE
from ..bodies import Body, Count, Word

Number = float | Word  # as 0.05 or "5%"
Words = Annotated[list[Word], Field(max_length=1000)]


class Input(Body):
    """Exactly one of these."""

    context: Word | None = None
    snapshot: Word | None = Field(None, description="Read with the proposed scales, or as points.")
    upload: Word | None = Field(None, description="A file or, for `pages`, a folder.")
    folder: Word | None = Field(None, description="For `pages`: a path in the operator's folders.")

    @model_validator(mode="after")
    def _check_one(self) -> "Input":
        if len(self.model_dump(exclude_none=True)) != 1:
            raise ValueError("give one of context, snapshot, upload and folder")
        return self


class TableReading(Body):
    format: Literal["dat", "spmf", "txt", "csv", "tsv", "cxt", "cex", "oal", "slf", "json", "arff"] | None = None
    encoding: Word | None = None
    separator: Word | None = None
    decimal: Literal[".", ","] | None = None
    header: bool | None = None
    skip_lines: Annotated[int, Field(ge=0, le=10**9)] | None = None
    sheet: Word | None = None
    columns: Words | None = None


class ContextReading(TableReading):
    layout: Literal["baskets", "pairs", "cross", "table"] | None = None
    objects: Word | None = None
    date_order: Literal["dmy", "mdy"] | None = None


class _Threshold(ContextReading):
    min_support: Number | None = None
    min_count: Count | None = None


class ClosedOptions(_Threshold):
    top: Count | None = None
    min_size: Count | None = None
    max_size: Count | None = None
    include: Words | None = None
    exclude: Words | None = None
    max_results: Count | None = None
    extents: bool | None = None


class AprioriOptions(_Threshold):
    max_size: Count | None = None
    min_confidence: Number | None = Field(None, description=f"By default {MIN_CONFIDENCE}.")
    min_lift: Number | None = None
    max_consequent: Count | None = None


class LatticeOptions(_Threshold):
    include: Words | None = None
    exclude: Words | None = None
    max_concepts: Count | None = None
    max_drawn: Count | None = None
    title: Word | None = None
    implications: bool | None = Field(None, description="Whether to write the Duquenne-Guigues basis.")
    rules: bool | None = Field(None, description="Whether to write the Luxenburger rules.")
    min_confidence: Number | None = Field(None, description=f"Implies `rules`. By default {MIN_CONFIDENCE}.")


class DbscanOptions(TableReading):
    eps: Number | None = Field(None, description="Without it, one is suggested.")
    min_samples: Count | None = None
    metric: Word | None = None
    degrees: bool | None = None
    weights: Word | None = None


class PagesOptions(Body):
    top_terms: Count | None = None
    recipe: Word | None = None
    max_clusters: Count | None = None
    min_support: Number | None = None
    min_count: Count | None = None
    max_concepts: Count | None = None
    language: Word | None = None
    encoding: Word | None = None
    title: Word | None = None


class Resources(Body):
    """Up to the operator's limits, which are also the defaults for time and memory."""

    ranks: Count = 1
    time_limit: Number | None = Field(None, description='Seconds, or as "10m".')
    memory: Word | None = Field(None, description='Of each rank, as "2G".')


class _Solving(Resources):
    inputs: ClassVar[tuple[str, ...]] = ("context", "snapshot", "upload")

    input: Input
    tables: Literal["csv", "parquet"] = Field("csv", description="The format of the tables among the artifacts.")


class Closed(_Solving):
    solver: Literal["closed"]
    options: ClosedOptions


class Apriori(_Solving):
    solver: Literal["apriori"]
    options: AprioriOptions


class Lattice(_Solving):
    solver: Literal["lattice"]
    options: LatticeOptions = LatticeOptions.model_construct()


class Dbscan(_Solving):
    inputs = ("snapshot", "upload")

    solver: Literal["dbscan"]
    options: DbscanOptions = DbscanOptions.model_construct()


class Pages(_Solving):
    inputs = ("upload", "folder")

    solver: Literal["pages"]
    options: PagesOptions = PagesOptions.model_construct()


Solving = Closed | Apriori | Lattice | Dbscan | Pages
