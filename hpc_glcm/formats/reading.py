"""Any input as a context: a share of it for each rank, or the whole."""

from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import Any

from ..data.agreement import check_alike
from ..data.context import Context, as_context
from ..data.share import ContextShare
from ..errors import InputError
from ..parallel.job import Job, start_job
from .contexts.doubts import heading_notes, spelling_notes
from .detecting import context_format
from .local import agreed_source, is_agreed_path
from .read_options import ReadOptions
from .tables.dialect import after_lines
from .tables.layouts import are_itemsets, layout_of, table_header
from .tables.opening import TABLE_FORMATS, open_grid, open_table
from .tables.table import Table
from .tables.text import TextGrid
from .text_file import TextFile
from .whole import gathered, share_of

__all__ = ["ReadOptions", "read_agreed", "read_context", "read_share"]

_DEFAULTS = ReadOptions()
_WHOLE_READERS = {"cxt": "burmeister", "cex": "conexp", "oal": "oal", "slf": "galicia", "json": "json_dialects"}
_OF_TABLES = ("scales", "columns", "objects", "sheet")


def read_context(
    path: str | PathLike[str], *, comm: Any = None, memory: str | int | None = None, **options: Any
) -> Context:
    """Read a file of any input format. Every rank gets the whole context.

    `options` are those of the command line: `format`, `layout`, `encoding`, `separator`, `decimal`,
    `header`, `skip_lines`, `sheet`, `columns`, `objects`, `date_order` and `scales`.
    """
    with start_job(comm, memory) as job:
        return gathered(read_agreed(path, job, ReadOptions(**options)), job)


def read_agreed(source: Any, job: Job, options: ReadOptions = _DEFAULTS) -> ContextShare:
    """`read_share` of a caller's arguments, which must be the same on all ranks."""
    check_alike(job.team, options=vars(options))
    if not _is_table(options):
        source = agreed_source(source, job.team)
    elif not is_agreed_path(source, job.team):
        from .tables.columnar import agreed_table

        source = agreed_table(source, job.team)
    return read_share(source, job, options)


def read_share(source: Any, job: Job, options: ReadOptions = _DEFAULTS) -> ContextShare:
    """This rank's share of a file, a Context, or data that makes one. Collective."""
    with job.team.together():
        if isinstance(source, ContextShare):
            return source
        if isinstance(source, str | PathLike):
            return _read_file(Path(source), job, options)
        if _is_table(options):
            from .scaling.outline import scale_table

            return scale_table(open_table(source, job, options))
        return share_of(as_context(source), job)


def _is_table(options: ReadOptions) -> bool:
    return options.layout == "table" or options.scales is not None


def _read_file(path: Path, job: Job, options: ReadOptions) -> ContextShare:
    name = context_format(path, options)
    if name in TABLE_FORMATS:
        return _read_table(path, name, job, options)
    _refuse_options(path, f"in the format {name}", options, _OF_TABLES)
    if options.layout not in (None, "baskets" if name in ("dat", "spmf") else "cross"):
        raise InputError(f"{path} is in the format {name}, which has no --layout {options.layout}. Try --format csv.")
    if name == "h5":
        return _read_store(path, job)
    file = TextFile(path, options.encoding)
    if name in _WHOLE_READERS:
        return share_of(import_module(f"{__package__}.contexts.{_WHOLE_READERS[name]}").read(file), job)
    from . import transactions

    if name == "spmf":
        return transactions.read_spmf(file, job)
    return transactions.read_dat(file, job, after_lines(file, options.skip_lines or 0))


def _read_table(path: Path, format: str, job: Job, options: ReadOptions) -> ContextShare:
    grid = open_grid(path, format, options)
    if options.layout is None and options.scales is None and are_itemsets(grid):
        raise InputError(
            f"{path} holds mined itemsets, and objects are needed. Open it with hg.read_itemsets, which can save it in "
            "another format; or pass --layout table to mine its columns."
        )
    grid.may_be_baskets = grid.kinds is None and options.layout != "table" and options.scales is None
    layout = options.layout or ("table" if options.scales is not None else layout_of(grid, options))
    if layout == "table":
        from .scaling.outline import scale_table

        return scale_table(Table(grid, job, options, table_header(grid, options)))
    if layout == "baskets" and grid.kinds is None:
        _refuse_options(path, "read as baskets", options, ("columns", "objects"))
    if layout == "baskets" and format in ("csv", "tsv"):
        from .transactions import read_baskets

        assert isinstance(grid, TextGrid)
        start = grid.starts[bool(options.header and grid.rows)]
        share = read_baskets(grid.file, job, grid.separator, start, grid.about | {"layout": layout})
    else:
        module = import_module(f"{__package__}.contexts.{'lists' if layout == 'baskets' else layout}")
        share = module.read(grid, job, options)
    doubts = spelling_notes(share.attributes) if layout != "cross" else []
    if layout == "baskets" and grid.kinds is None and grid.rows:
        doubts += heading_notes(grid.rows[0], share)
    share.about["notes"] = [*share.about.get("notes", ()), *doubts]
    return share


def _read_store(path: Path, job: Job) -> ContextShare:
    from .contexts import store
    from .shards import format_name

    if format_name(path) == "hpc-glcm apriori":
        from . import batch_store

        return batch_store.read(path, job)
    return store.read(path, job)


def _refuse_options(path: Path, state: str, options: ReadOptions, names: tuple[str, ...]) -> None:
    for name in names:
        if getattr(options, name) is not None:
            raise InputError(f"--{name} is for a table with named columns, and {path} is {state}.")
