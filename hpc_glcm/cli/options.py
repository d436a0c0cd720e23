"""Options that several commands share, so that each has one name and one meaning."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..data.threshold import MIN_CONFIDENCE, Number
from ..errors import InputError


def add_confidence(group: Any) -> None:
    group.add_argument(
        "--min-confidence", metavar="C", help=f"least confidence of a rule, as 0.5 or 50%% (default: {MIN_CONFIDENCE})"
    )


def confidence_of(args: argparse.Namespace) -> Number:
    return MIN_CONFIDENCE if args.min_confidence is None else str(args.min_confidence)


def add_threshold(parser: argparse.ArgumentParser, required: bool) -> Any:
    """Add --min-support and --min-count, and return their group."""
    group = parser.add_mutually_exclusive_group(required=required)
    group.add_argument("--min-support", metavar="F", help="least fraction of the objects, as 0.01 or 1%%")
    group.add_argument("--min-count", metavar="N", type=_count, help="least number of objects")
    return group


def _count(text: str) -> int:
    try:
        return int(text)
    except ValueError:
        raise argparse.ArgumentTypeError(
            f"{text} is not a plain whole number; for a fraction of the objects, pass --min-support"
        ) from None


def add_attribute_filters(parser: argparse.ArgumentParser) -> None:
    for option, effect in (
        ("--include", "keep only results that have this attribute"),
        ("--exclude", "mine as if the input did not have this attribute"),
    ):
        parser.add_argument(option, metavar="ATTRIBUTE", action="append", default=[], help=f"{effect}; repeatable")


def add_plan_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(
        "plan (by default, from the data, the ranks and --memory; never changes a result)"
    )
    group.add_argument(
        "--vertical-support",
        metavar="N",
        help="attributes of at least this many objects, as 500 or 5%%, form the vertical partition (minTh)",
    )
    group.add_argument(
        "--group-size", metavar="N", type=int, help="the most that the supports of a group's attributes sum to (θ)"
    )
    group.add_argument(
        "--signature-bits", metavar="N", type=int, help="of a vertical row; 0 is a bit a group (default: 256)"
    )


def check_distinct(inputs: Sequence[Path | str | None], outputs: Sequence[Path | None]) -> None:
    """No output may be an input or another output. None stands for an option that is not given."""
    sources, written = [Path(path) for path in inputs if path], set[Path]()
    for output in filter(None, outputs):
        if output.exists() and any(source.exists() and source.samefile(output) for source in sources):
            raise InputError(f"{output} is the input, and would be lost. Name another file for the output.")
        if output.resolve() in written:
            raise InputError(f"{output} is named twice. Each output needs a file of its own.")
        written.add(output.resolve())
