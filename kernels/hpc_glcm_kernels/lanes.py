"""Vectors of words: eight with AVX-512, and four on other processors.

A comparison gives a *choice*: an int64 whose low bits say in which lanes it holds.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic, models, register_model

from .bits import popcount
from .jit import step
from .pointers import Pointer, at

_FEATURES = cpu_target.target_context.codegen().magic_tuple()[2].split(",")  # numba keys its cache by these
LANES = 8 if "+avx512f" in _FEATURES else 4
BLOCK = 16

_WORD = ir.IntType(64)
_VECTOR = ir.VectorType(_WORD, LANES)
_BLOCK = ir.VectorType(ir.IntType(32), BLOCK)
_FLAGS = ir.VectorType(ir.IntType(1), LANES)


class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__("Lanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


_lanes, _choice, _words = _LanesType(), types.int64, types.CPointer(types.uint64)
_cells = types.CPointer(types.uint32)


def _instruction(signature: Any) -> Callable[[Callable[..., Any]], Any]:
    """Make a function of an IR builder and its operands callable in kernels."""

    def define(build: Callable[..., Any]) -> Any:
        typed = signature, lambda _context, builder, _signature, args: build(builder, *args)
        by_arity = [lambda _, a: typed, lambda _, a, b: typed, lambda _, a, b, c: typed]
        typer = by_arity[len(signature.args) - 1]
        typer.__name__ = build.__name__
        return intrinsic(typer)

    return define


def _call(builder: Any, name: str, *args: Any) -> Any:
    kind = ir.FunctionType(_VECTOR, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{LANES}i64"), args)


def _spread(builder: Any, element: Any, kind: Any) -> Any:
    first = builder.insert_element(kind(ir.Undefined), element, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), kind.count)(None))


def _address(builder: Any, words: Any, offset: Any) -> Any:
    return builder.bitcast(builder.gep(words, [offset]), _VECTOR.as_pointer())


def _as_choice(builder: Any, flags: Any) -> Any:
    return builder.zext(builder.bitcast(flags, ir.IntType(LANES)), _WORD)


def _as_flags(builder: Any, choice: Any) -> Any:
    return builder.bitcast(builder.trunc(choice, ir.IntType(LANES)), _FLAGS)


@_instruction(_lanes(_words, types.int64))
def load(builder: Any, words: Any, offset: Any) -> Any:
    return builder.load(_address(builder, words, offset), align=8)


@_instruction(types.void(_words, types.int64, _lanes))
def store(builder: Any, words: Any, offset: Any, vector: Any) -> None:
    builder.store(vector, _address(builder, words, offset), align=8)


@_instruction(_lanes(types.uint64))
def spread(builder: Any, word: Any) -> Any:
    """The word in every lane."""
    return _spread(builder, word, _VECTOR)


@_instruction(_lanes(_lanes, _lanes))
def both(builder: Any, a: Any, b: Any) -> Any:
    return builder.and_(a, b)


@_instruction(_lanes(_lanes, _lanes))
def plus(builder: Any, a: Any, b: Any) -> Any:
    return builder.add(a, b)


@_instruction(_lanes(_lanes))
def popcounts(builder: Any, vector: Any) -> Any:
    return _call(builder, "ctpop", vector)


@_instruction(_choice(_lanes, _lanes))
def equal(builder: Any, a: Any, b: Any) -> Any:
    return _as_choice(builder, builder.icmp_unsigned("==", a, b))


@_instruction(_choice(_lanes, _lanes))
def at_least(builder: Any, a: Any, b: Any) -> Any:
    return _as_choice(builder, builder.icmp_signed(">=", a, b))


@_instruction(_choice(_lanes, _lanes))
def overlap(builder: Any, a: Any, b: Any) -> Any:
    return _as_choice(builder, builder.icmp_unsigned("!=", builder.and_(a, b), _VECTOR(None)))


@_instruction(_lanes(_choice, _lanes, _lanes))
def choose(builder: Any, choice: Any, chosen: Any, other: Any) -> Any:
    return builder.select(_as_flags(builder, choice), chosen, other)


@_instruction(_lanes(_lanes, _choice))
def pack(builder: Any, vector: Any, choice: Any) -> Any:
    """The chosen lanes, moved to the front. The other lanes hold anything."""
    if LANES == 8 or "+avx2" not in _FEATURES:
        return _call(builder, "experimental.vector.compress", vector, _as_flags(builder, choice), _VECTOR(ir.Undefined))
    # AVX2 can't compress, but it can permute halves of words, in an order that a table gives for each choice.
    halves = ir.VectorType(ir.IntType(32), 2 * LANES)
    orders = [
        halves([half for _, half in sorted((~c >> half // 2 & 1, half) for half in range(2 * LANES))])
        for c in range(1 << LANES)
    ]
    name = builder.module.get_unique_name("packing_orders")
    table = cgutils.global_constant(builder.module, name, ir.ArrayType(halves, len(orders))(orders))
    order = builder.load(builder.gep(table, [_WORD(0), choice]))
    permute = cgutils.get_or_insert_function(
        builder.module, ir.FunctionType(halves, [halves] * 2), "llvm.x86.avx2.permd"
    )
    return builder.bitcast(builder.call(permute, [builder.bitcast(vector, halves), order]), _VECTOR)


@_instruction(_lanes(types.uint64))
def numbers_from(builder: Any, start: Any) -> Any:
    return builder.add(_spread(builder, start, _VECTOR), _VECTOR(list(range(LANES))))


@_instruction(types.void(_cells, _cells))
def copy_block(builder: Any, target: Any, source: Any) -> None:
    """Copy `BLOCK` cells of 32 bits. A fixed length takes no branch."""
    block = builder.load(builder.bitcast(source, _BLOCK.as_pointer()), align=4)
    builder.store(block, builder.bitcast(target, _BLOCK.as_pointer()), align=4)


@_instruction(types.void(_cells, types.uint32))
def fill_block(builder: Any, target: Any, cell: Any) -> None:
    builder.store(_spread(builder, cell, _BLOCK), builder.bitcast(target, _BLOCK.as_pointer()), align=4)


@_instruction(_choice(_cells, types.uint32))
def _block_under(builder: Any, source: Any, bound: Any) -> Any:
    block = builder.load(builder.bitcast(source, _BLOCK.as_pointer()), align=4)
    flags = builder.icmp_unsigned("<", block, _spread(builder, bound, _BLOCK))
    return builder.zext(builder.bitcast(flags, ir.IntType(BLOCK)), _WORD)


@step
def count_under(cells: Pointer, length: int, bound: int) -> int:
    """How many of `length` cells are under `bound`. Reads up to a block more."""
    count = p = 0
    while p < length:
        count += popcount(_block_under(at(cells, p), bound) & ((1 << min(length - p, BLOCK)) - 1))
        p += BLOCK
    return count


@step
def copy_cells(target: Pointer, source: Pointer, length: int) -> None:
    """Copy `length` cells, and up to a block more."""
    p = 0
    while p < length:
        copy_block(at(target, p), at(source, p))
        p += BLOCK


@step
def first(count: int) -> int:
    """The choice of the first `count` lanes, or of all."""
    return (1 << min(count, LANES)) - 1
