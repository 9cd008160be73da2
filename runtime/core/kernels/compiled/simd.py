"""Tests of all four boxes of a node at once. Numba does not vectorise these by itself."""

from typing import Any

from llvmlite import ir
from numba import int64, intp, uint64
from numba.core import cgutils
from numba.extending import intrinsic

from ..spatial import EXIT_STRETCH, WIDTH

_unpack: Any = cgutils.unpack_tuple
_INDEX, _WORD = ir.IntType(32), ir.IntType(64)
_SINGLES, _DOUBLES = ir.VectorType(ir.FloatType(), WIDTH), ir.VectorType(ir.DoubleType(), WIDTH)


class _Lanes:
    """Builds instructions for a call whose first two arguments are a tree and one of its nodes."""

    def __init__(self, context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        self._call, self._builder = (context, signature, arguments), builder
        node = context.cast(builder, arguments[1], signature.args[1], intp)
        self._rows = builder.gep(self.data(0, _SINGLES), [builder.mul(node, node.type(6))])

    def data(self, place: int, kind: Any) -> Any:
        context, signature, arguments = self._call
        array = context.make_array(signature.args[place])(context, self._builder, arguments[place])
        return self._builder.bitcast(array.data, kind.as_pointer())

    def side(self, row: Any) -> Any:
        builder = self._builder
        return builder.fpext(builder.load(builder.gep(self._rows, [row]), align=4), _DOUBLES)

    def spread(self, value: Any) -> Any:
        first = self._builder.insert_element(_DOUBLES(ir.Undefined), value, _INDEX(0))
        return self._builder.shuffle_vector(first, first, ir.VectorType(_INDEX, WIDTH)([0] * WIDTH))

    def best(self, order: str, a: Any, b: Any) -> Any:
        return self._builder.select(self._builder.fcmp_ordered(order, a, b), a, b)

    def bits(self, order: str, a: Any, b: Any) -> Any:
        builder = self._builder
        return builder.zext(
            builder.bitcast(builder.fcmp_ordered(order, a, b), ir.IntType(WIDTH)), _WORD
        )


def _define_boxes_met(
    _typing: Any, nodes: Any, node: Any, sides: Any, origin: Any, inverse: Any, limit: Any, out: Any
) -> Any:
    """A bit for each lane whose box a ray meets. `out[:4]` gets the distances of entry.

    `sides` has the row of the near side for each axis, and then of the far side.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lanes = _Lanes(context, builder, signature, arguments)
        rows, starts, rates = (_unpack(builder, arguments[n]) for n in (2, 3, 4))
        times = [
            builder.fmul(builder.fsub(lanes.side(row), lanes.spread(start)), lanes.spread(rate))
            for row, start, rate in zip(rows, 2 * starts, 2 * rates, strict=True)
        ]
        best, zero = lanes.best, _DOUBLES([0.0] * WIDTH)
        entry = best(">", best(">", times[0], zero), best(">", *times[1:3]))
        leaving = best("<", best("<", times[3], lanes.spread(arguments[5])), best("<", *times[4:]))
        builder.store(entry, lanes.data(6, _DOUBLES), align=8)
        return lanes.bits("<=", entry, builder.fmul(leaving, _DOUBLES([EXIT_STRETCH] * WIDTH)))

    return int64(nodes, node, sides, origin, inverse, limit, out), generate


def _define_boxes_above(_typing: Any, nodes: Any, node: Any, plane: Any) -> Any:
    """Four bits for the boxes that reach above a plane, and then four for those wholly above it.

    An empty box does not reach above any.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lanes = _Lanes(context, builder, signature, arguments)
        *normal, height = _unpack(builder, arguments[2])
        highest = lowest = lanes.spread(height)
        for axis, slope in enumerate(normal):
            is_rising = builder.fcmp_ordered(">=", slope, slope.type(0.0))
            top = builder.select(is_rising, _WORD(axis + 3), _WORD(axis))
            bottom = builder.sub(_WORD(2 * axis + 3), top)
            highest = builder.fadd(highest, builder.fmul(lanes.side(top), lanes.spread(slope)))
            lowest = builder.fadd(lowest, builder.fmul(lanes.side(bottom), lanes.spread(slope)))
        reach, whole = (
            lanes.bits(">=", each, _DOUBLES([0.0] * WIDTH)) for each in (highest, lowest)
        )
        return builder.or_(reach, builder.shl(whole, _WORD(WIDTH)))

    return int64(nodes, node, plane), generate


def _define_lowest_bit(_typing: Any, bits: Any) -> Any:
    """The place of the lowest bit that is set. There must be one."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.true_bit)

    return (int64(bits), generate) if bits in (int64, uint64) else None


boxes_met: Any = intrinsic(_define_boxes_met)
boxes_above: Any = intrinsic(_define_boxes_above)
lowest_bit: Any = intrinsic(_define_lowest_bit)
