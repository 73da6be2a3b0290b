"""Vectors of float32 for numba, because LLVM does not vectorise arg-max loops or `exp` by itself.

They are LLVM's portable vectors, so the same code becomes AVX-512, AVX2 or NEON. Arithmetic operators work
lane by lane. numba notices only changes to a compiled function's own file: after editing this one, delete
the folder's `__pycache__`.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils, codegen, config
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, models, register_model

_FEATURES = getattr(config, "CPU_FEATURES", None)  # set when numba is told to compile for another processor
LANES = 16 if "+avx512f" in (codegen.get_host_cpu_features() if _FEATURES is None else _FEATURES) else 8
_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INTEGERS = ir.VectorType(ir.IntType(32), LANES)

_RANKED_ROWS = 2**14

# Compiled code allocates nothing, so it goes without numba's reference counts, which threads fight over.
_OPTIONS: dict[str, Any] = {"cache": True, "nogil": True, "error_model": "numpy", "_nrt": False}
compiled: Callable[[Callable[..., Any]], Any] = njit(**_OPTIONS)


def aligned_zeros(*shape: int) -> np.ndarray:
    """A float32 array that starts on a cache line, so that no vector straddles two."""
    size = int(np.prod(shape))
    spare = np.zeros(size + 16, np.float32)
    start = -spare.ctypes.data % 64 // 4
    return spare[start : start + size].reshape(shape)


class _Vector(types.Type):
    def __init__(self) -> None:
        super().__init__(name=f"float32x{LANES}")


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _FLOATS)


_vector = _Vector()


def _operation(result: Any, *parameters: Any) -> Callable[..., Any]:
    """Make a function that emits LLVM callable from compiled code, which leaves out its `builder`."""

    def register(emit: Callable[..., Any], name: Any = None) -> Any:
        name = name or emit

        def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            values = [
                context.make_array(kind)(context, builder, value).data if kind == _array else value
                for kind, value in zip(parameters, values, strict=True)
            ]
            return emit(builder, *values)

        class Template(AbstractTemplate):
            key = name

            def generic(self, args: Any, kws: Any) -> Any:
                return result(*parameters) if name is emit or args == parameters else None

        infer_global(name, types.Function(Template))
        lower_builtin(name, *parameters)(lower)
        return name

    return register


_array = types.float32[::1]
_unary = _operation(_vector, _vector)
_binary = _operation(_vector, _vector, _vector)


def _call(builder: Any, name: str, result: Any, *values: Any, flags: tuple[str, ...] = ()) -> Any:
    kind = ir.FunctionType(result, [value.type for value in values])
    lane = "i32" if values[-1].type == _INTEGERS else "f32"
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{LANES}{lane}")
    return builder.call(function, values, fastmath=flags)


def _address(builder: Any, data: Any, at: Any) -> Any:
    return builder.bitcast(builder.gep(data, [at]), _FLOATS.as_pointer())


def _shuffle(builder: Any, a: Any, b: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(a, b, ir.Constant(_INTEGERS, lanes))


def _arithmetic(name: Any, instruction: str) -> None:
    _binary(lambda builder, a, b: getattr(builder, instruction)(a, b), name)


_arithmetic(operator.add, "fadd")
_arithmetic(operator.sub, "fsub")
_arithmetic(operator.mul, "fmul")
_arithmetic(operator.truediv, "fdiv")


@_operation(_vector, _array, types.intp)
def load(builder: Any, data: Any, at: Any) -> Any:
    return builder.load(_address(builder, data, at), align=4)


@_operation(types.none, _array, types.intp, _vector)
def store(builder: Any, data: Any, at: Any, value: Any) -> Any:
    builder.store(value, _address(builder, data, at), align=4)
    return cgutils.get_null_value(cgutils.voidptr_t)


@_operation(types.none, _array, types.intp)
def prefetch(builder: Any, data: Any, at: Any) -> Any:
    """Start to bring a vector into the second-level cache."""
    values = [
        builder.bitcast(_address(builder, data, at), cgutils.voidptr_t),
        *map(cgutils.int32_t, (0, 2, 1)),
    ]
    kind = ir.FunctionType(ir.VoidType(), [value.type for value in values])
    builder.call(cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"), values)
    return cgutils.get_null_value(cgutils.voidptr_t)


@_operation(_vector, types.float32)
def splat(builder: Any, value: Any) -> Any:
    """The value in every lane."""
    first = builder.insert_element(ir.Constant(_FLOATS, None), value, cgutils.int32_t(0))
    return _shuffle(builder, first, first, [0] * LANES)


@_operation(_vector, _array, types.intp)
def load_splat(builder: Any, data: Any, at: Any) -> Any:
    """One element in every lane, without the check for a negative index that `data[at]` makes."""
    return splat(builder, builder.load(builder.gep(data, [at])))


@_operation(_vector)
def lane_numbers(builder: Any) -> Any:
    return ir.Constant(_FLOATS, [float(lane) for lane in range(LANES)])


@_operation(_vector, _vector, _vector, _vector)
def multiply_add(builder: Any, a: Any, b: Any, c: Any) -> Any:
    return _call(builder, "fmuladd", _FLOATS, a, b, c)


@_operation(_vector, _vector, _vector, _vector, _vector)
def if_above(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), then, otherwise)


@_binary
def larger(builder: Any, a: Any, b: Any) -> Any:
    return if_above(builder, a, b, a, b)


@_binary
def smaller(builder: Any, a: Any, b: Any) -> Any:
    return if_above(builder, b, a, a, b)


@_unary
def power_of_two(builder: Any, whole: Any) -> Any:
    """For whole numbers from -126 to 127."""
    biased = builder.add(builder.fptosi(whole, _INTEGERS), ir.Constant(_INTEGERS, [127] * LANES))
    return builder.bitcast(builder.shl(biased, ir.Constant(_INTEGERS, [23] * LANES)), _FLOATS)


@_unary
def rounded(builder: Any, value: Any) -> Any:
    return _call(builder, "rint", _FLOATS, value)


@_binary
def zip_low(builder: Any, a: Any, b: Any) -> Any:
    """a0, b0, a1, b1, ... from the first halves."""
    return _shuffle(builder, a, b, [lane // 2 + lane % 2 * LANES for lane in range(LANES)])


@_binary
def zip_high(builder: Any, a: Any, b: Any) -> Any:
    return _shuffle(builder, a, b, [(LANES + lane) // 2 + lane % 2 * LANES for lane in range(LANES)])


@_operation(types.float32, _vector)
def largest(builder: Any, value: Any) -> Any:
    return _call(builder, "vector.reduce.fmax", ir.FloatType(), value, flags=("nnan", "nsz"))


@_operation(types.float32, _vector)
def total(builder: Any, value: Any) -> Any:
    zero = ir.Constant(ir.FloatType(), 0.0)
    return _call(builder, "vector.reduce.fadd", ir.FloatType(), zero, value, flags=("reassoc",))


# A ranking is a vector of integers, each a rough logarithm in its high bits and a row number in its low bits.
# One maximum then finds both the best value and its place.


@_operation(_vector)
def empty_ranking(builder: Any) -> Any:
    return builder.bitcast(ir.Constant(_INTEGERS, [-(2**31)] * LANES), _FLOATS)


@_operation(_vector, _vector, _vector, _vector, _array, types.intp)
def rank_ratios(builder: Any, ranking: Any, above: Any, below: Any, rows: Any, at: Any) -> Any:
    """Enter above / below, neither negative, to within 6%: a float's bits are nearly its logarithm."""
    best, above, below, rows = (
        builder.bitcast(value, _INTEGERS) for value in (ranking, above, below, load(builder, rows, at))
    )
    ratio = builder.and_(builder.sub(above, below), ir.Constant(_INTEGERS, [-_RANKED_ROWS] * LANES))
    return builder.bitcast(_call(builder, "smax", _INTEGERS, best, builder.or_(ratio, rows)), _FLOATS)


@_operation(types.int32, _vector)
def ranked_first(builder: Any, ranking: Any) -> Any:
    best = _call(builder, "vector.reduce.smax", ir.IntType(32), builder.bitcast(ranking, _INTEGERS))
    return builder.and_(best, cgutils.int32_t(_RANKED_ROWS - 1))
