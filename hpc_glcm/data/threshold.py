"""Support thresholds, in exact arithmetic."""

import math
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from numbers import Integral

from ..errors import InputError

MIN_CONFIDENCE = 0.8  # of any rule, where none is given

Number = float | str | Decimal | Fraction


def exact_fraction(value: Number, option: str) -> Fraction:
    """The number as it was written: 0.07, `7%` and `7/100` are all seven hundredths."""
    text = str(value).strip()
    try:
        return Fraction(text.removesuffix("%").strip()) / (100 if text.endswith("%") else 1)
    except (ValueError, ZeroDivisionError):
        raise InputError(f"{option} {value} is not a number. Write it as 0.05 or 5%.") from None


def whole_number(value: object, option: str, least: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{option} must be a whole number of at least {least}, not {value}.")
    return int(value)


@dataclass(frozen=True)
class Threshold:
    """Either a fraction of the objects or a number of them."""

    min_support: Fraction | None = None
    min_count: int | None = None

    @classmethod
    def of(cls, min_support: Number | None, min_count: int | None) -> "Threshold":
        if (min_support is None) == (min_count is None):
            raise InputError("give either --min-support (a fraction) or --min-count (a number of objects).")
        if min_support is None:
            return cls(min_count=whole_number(min_count, "--min-count"))
        fraction = exact_fraction(min_support, "--min-support")
        if not 0 <= fraction <= 1:
            raise InputError(
                f"--min-support is a fraction from 0 to 1, not {min_support}. "
                "For a number of objects, pass --min-count."
            )
        return cls(min_support=fraction)

    def count_for(self, n_objects: int) -> int:
        """The least support that passes among this many objects; never under 1."""
        return self.min_count or max(math.ceil((self.min_support or 0) * n_objects), 1)
