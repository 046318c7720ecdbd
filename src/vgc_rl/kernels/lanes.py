"""A number type for kernels: sixteen floats that vector instructions work on at once.

Numba vectorises only long, simple loops by itself. With `Lanes`, a formula is written once, as if
for one number. Arithmetic, `min` and `max` work lane by lane, a plain number is broadcast to
every lane, and a comparison gives 1 or 0. LLVM picks the instructions that the machine has.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils, imputils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 16
Lanes: TypeAlias = Any

_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_FLAGS = ("reassoc", "contract", "nsz", "arcp")


class _LanesType(types.Type):
    pass


class _RecordType(types.Record):
    @property
    def dtype(self) -> np.dtype[np.void]:
        """An opaque dtype of the same size, since NumPy has no dtype for `Lanes` fields."""
        return np.dtype((np.void, self.size))


_TYPE = _LanesType("lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))
register_model(_RecordType)(models.RecordModel)


@intrinsic
def zeros(_: Any) -> Any:
    return _TYPE(), lambda *_: _VECTOR(None)


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """Loads `LANES` consecutive floats along the last axis, starting at `index`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return _TYPE(array, index), generate


@intrinsic
def store(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        value = _spread(context, builder, arguments[2], lanes)
        builder.store(value, _address(context, builder, signature, arguments), align=4)

    return types.none(array, index, lanes), generate


@intrinsic
def total(_: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(_VECTOR.element, [_VECTOR.element, _VECTOR])
        name = f"llvm.vector.reduce.fadd.v{LANES}f32"
        add_up = cgutils.get_or_insert_function(builder.module, kind, name)
        return builder.call(add_up, [_VECTOR.element(0), *arguments], fastmath=_FLAGS)

    return types.float32(lanes), generate


@intrinsic
def in_lanes(_: Any, records: Any) -> Any:
    """Reinterprets the records so a field of shape [..., LANES] is `Lanes`, or tuples of them."""

    def kind_of(shape: tuple[int, ...]) -> Any:
        return types.UniTuple(kind_of(shape[1:]), shape[0]) if len(shape) > 1 else _TYPE

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return imputils.impl_ret_borrowed(context, builder, signature.return_type, arguments[0])

    fields = [
        (name, {"type": kind_of(field.type.shape), "offset": field.offset})
        for name, field in records.dtype.fields.items()
    ]
    record = _RecordType(fields, records.dtype.size, aligned=False)
    return records.copy(dtype=record)(records), generate


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    kind = signature.args[0]
    array = context.make_array(kind)(context, builder, arguments[0])
    index = cgutils.unpack_tuple(builder, arguments[1])
    start = cgutils.get_item_pointer(context, builder, kind, array, index)
    return builder.bitcast(start, _VECTOR.as_pointer())


def _spread(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if kind == _TYPE:
        return value
    number = context.cast(builder, value, kind, types.float32)
    first = builder.insert_element(_VECTOR(None), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


def _define(functions: list[Any], emit: Callable[[Any, Any, Any], Any]) -> None:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        operands = zip(arguments, signature.args, strict=True)
        return emit(builder, *(_spread(context, builder, *each) for each in operands))

    for function in functions:
        type_callable(function)(lambda _: lambda a, b: _TYPE if _TYPE in (a, b) else None)
        for kinds in ((_TYPE, _TYPE), (_TYPE, types.Number), (types.Number, _TYPE)):
            lower_builtin(function, *kinds)(generate)


def _choice(relation: str) -> Callable[[Any, Any, Any], Any]:
    return lambda code, a, b: code.select(code.fcmp_ordered(relation, a, b), a, b)


def _test(relation: str) -> Callable[[Any, Any, Any], Any]:
    return lambda code, a, b: code.uitofp(code.fcmp_ordered(relation, a, b), _VECTOR)


_define([operator.add, operator.iadd], lambda code, a, b: code.fadd(a, b, flags=_FLAGS))
_define([operator.sub, operator.isub], lambda code, a, b: code.fsub(a, b, flags=_FLAGS))
_define([operator.mul, operator.imul], lambda code, a, b: code.fmul(a, b, flags=_FLAGS))
_define([operator.truediv], lambda code, a, b: code.fdiv(a, b, flags=_FLAGS))
_define([min], _choice("<"))
_define([max], _choice(">"))
_define([operator.eq], _test("=="))
_define([operator.gt], _test(">"))
_define([operator.lt], _test("<"))
