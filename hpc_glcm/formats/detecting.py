"""Which format an input has: by --format, then by its signature, then by its extension."""

import re
from pathlib import Path

from ..errors import InputError
from .read_options import FORMATS, AmbiguousTable, ReadOptions
from .text_file import Block, TextFile, check_input

_BINARY = {b"\x89HDF\r\n\x1a\n": "h5", b"PAR1\x15": "parquet", b"PK\x03\x04": "xlsx"}
_PICKLE = "a pickle, which could run code. Save it as .parquet, or in Python pass the data in place of the path"
_FOREIGN = {
    b"\xd0\xcf\x11\xe0": "an old Excel file, or one with a password. Save it as .xlsx or .csv",
    b"\xfd7zXZ": "packed with xz. Unpack it, or pack it with gzip",
    b"BZh91AY": "packed with bzip2. Unpack it, or pack it with gzip",
    b"\x28\xb5\x2f\xfd": "packed with zstd. Unpack it, or pack it with gzip",
    b"ARROW1\0": "a Feather file. Save it as .parquet",
    b"\x80\x04\x95": _PICKLE,
    b"\x80\x05\x95": _PICKLE,
    b"MATLAB 5": "a MATLAB file. Save the matrix as .csv",
    b"\x93NUMPY": "a NumPy array. In Python, pass numpy.load(path) in place of the path",
}
_SIGNATURES = {
    "cxt": rb"B[ \t]*\r?\n([^\r\n]*\r?\n)?\s*\d+[ \t]*\r?\n\s*\d+[ \t]*\r?\n(?s:.*)\n[.Xx]+[ \t]*(\r?\n|$)",
    "cex": rb"<\?xml|<ConceptualSystem|<!DOCTYPE",
    "slf": rb"(?i)\[lattice\]",
    "arff": rb"(?i)(%[^\n]*\n\s*+)*+@relation\s",
    "spmf": rb"([#%][^\n]*\n\s*+)*+@(CONVERTED_FROM_|ITEM=)",
    "json": rb'(\[\s*)?\{\s*"([^"\\]|\\.)*+"\s*:|\[\s*\[\s*["\d\]]',
}
_EXTENSIONS = {name: name for name in FORMATS} | {"ctx": "cxt", "tab": "tsv", "hdf5": "h5", "xml": "cex"}
_EXTENSIONS |= {"pq": "parquet", "xlsm": "xlsx", "basket": "csv"}


def format_by_name(path: Path) -> str | None:
    return _EXTENSIONS.get(Path(path.name.lower().removesuffix(".gz")).suffix[1:])


def stated_format(path: Path, options: ReadOptions) -> str | None:
    """The format that the options, the content or the name state; None for plain text of another name."""
    check_input(path)
    if options.format:
        return options.format
    with path.open("rb") as file:
        magic = file.read(8)
    for signature, advice in _FOREIGN.items():
        if magic.startswith(signature):
            raise InputError(f"{path} is {advice}.")
    for signature, name in _BINARY.items():
        if magic.startswith(signature):
            return name
    by_name = format_by_name(path)
    if by_name in _BINARY.values():
        return by_name
    head = TextFile(path, options.encoding).head_from().lstrip()
    return next((name for name, pattern in _SIGNATURES.items() if re.match(pattern, head)), by_name)


def context_format(path: Path, options: ReadOptions) -> str:
    """Plain text is items between white space, unless the options ask for a table or it could be one."""
    if name := stated_format(path, options):
        return name
    table_options = (options.separator, options.scales, options.columns, options.objects, options.header)
    if options.layout not in (None, "baskets") or any(option is not None for option in table_options):
        return "csv"
    file = TextFile(path, options.encoding)
    file.check(Block(0, head := file.head_from()))
    lines = [line for line in head.splitlines() if line.strip()]
    if doubt := _doubt(lines[options.skip_lines or 0 :]):
        raise AmbiguousTable(
            f"{path} {doubt}. Pass --format dat for items between white space, or --format csv for cells "
            "between separators."
        )
    return "dat"


def _doubt(lines: list[bytes]) -> str | None:
    """Why lines may not be items between white space."""
    if lines and all(re.search(rb"\s\(\d+\)\s*$", line) for line in lines):
        return "looks like mined itemsets, whose counts would be read as items"
    rows = [line.split() for line in lines if not line.startswith(b"#")][1:]
    if len(set(map(len, rows))) == 1 and _are_measurements([cell for row in rows[:100] for cell in row]):
        return "looks like a table of measurements"
    if 4 * sum(b"," in line or b";" in line for line in lines) > len(lines):
        return "has commas or semicolons in its lines"
    tabbed = [line.strip(b" ").split(b"\t") for line in lines if b"\t" in line.strip()]
    if 2 * len(tabbed) <= len(lines):
        return None
    if any(b" " in cell.strip() for cells in tabbed for cell in cells):
        return "has both tabs and spaces between its words"
    is_regular = len(tabbed) > 1 and len(set(map(len, tabbed))) == 1
    is_first_apart = not {cell for cells in tabbed[1:] for cell in cells if cell} & set(tabbed[0])
    return "could be a table with tabs and a header" if is_regular and is_first_apart else None


def _are_measurements(cells: list[bytes]) -> bool:
    """Numbers, of which many have a fraction."""
    are_numbers = all(re.fullmatch(rb"[-+]?\d*+\.?\d++([eE][-+]?\d+)?", cell) for cell in cells)
    return are_numbers and 3 * sum(b"." in cell for cell in cells) > len(cells)
