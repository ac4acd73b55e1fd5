"""Runs the listings of docs/spec/deltas.md, whose path is the argument.

This file supplies what that page states in prose: float32 and int32 arithmetic, and the handling of parts.
Each line of input is a tick and a part in hex, in the order of sending. Each line of output is one record.
"""

import math
import operator
import re
import struct
import sys
from copy import copy
from math import floor
from types import SimpleNamespace

TICK_RATE = 60


class Float32(float):
    def __new__(cls, x: float) -> "Float32":
        try:
            rounded = struct.unpack("f", struct.pack("f", x))[0]
        except OverflowError:
            rounded = math.copysign(math.inf, x)
        return float.__new__(cls, rounded)

    def __neg__(self) -> "Float32":
        return Float32(-float(self))

    def __abs__(self) -> "Float32":
        return Float32(abs(float(self)))


def int32(n: int) -> int:
    return (n + 2**31) % 2**32 - 2**31


class Vector(list):
    """A vector of float32, or of int32."""

    def __setitem__(self, i: int, x) -> None:
        super().__setitem__(i, int32(x) if type(x) is int else x)

    def __neg__(self) -> "Vector":
        return Vector(-x for x in self)

    def __abs__(self) -> "Vector":
        return Vector(abs(x) for x in self)


def scalar_method(operation, swapped: bool):
    def method(a: Float32, b):
        if isinstance(b, Vector):
            return NotImplemented
        x, y = float(a), float(Float32(b))
        result = operation(y, x) if swapped else operation(x, y)
        return result if isinstance(result, bool) else Float32(result)

    return method


def vector_method(operation, swapped: bool):
    def method(a: Vector, b) -> Vector:
        others = b if isinstance(b, Vector) else [b] * len(a)
        results = map(operation, others, a) if swapped else map(operation, a, others)
        return Vector(int32(x) if type(x) is int else x for x in results)

    return method


for name in ("add", "sub", "mul", "truediv"):
    for cls, make in ((Float32, scalar_method), (Vector, vector_method)):
        for prefix in ("", "i", "r"):
            setattr(cls, f"__{prefix}{name}__", make(getattr(operator, name), prefix == "r"))
for name in ("lt", "le", "gt", "ge"):
    setattr(Float32, f"__{name}__", scalar_method(getattr(operator, name), False))
for name in ("eq", "ne"):
    setattr(Vector, f"__{name}__", vector_method(getattr(operator, name), False))


class Struct(SimpleNamespace):
    def __getitem__(self, name: str):
        return getattr(self, name)

    def __setitem__(self, name: str, value) -> None:
        setattr(self, name, value)


def load(page: str) -> SimpleNamespace:
    names = {
        "Struct": Struct,
        "copy": copy,
        "floor": floor,
        "float64": float,
        "int32": int32,
        "real": lambda x: Vector(map(Float32, x)) if isinstance(x, Vector) else Float32(x),
        "vector": lambda *parts: Vector(map(Float32, parts)),
        "ivec": lambda *parts: Vector(parts),
        "sqrt": lambda x: Float32(math.sqrt(x)),
        "bits_of": lambda x: struct.unpack("I", struct.pack("f", x))[0],
    }
    for listing in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(listing, names)
    return SimpleNamespace(**names)


def take_varint(data: bytearray) -> int:
    value = shift = 0
    while True:
        byte = data.pop(0)
        value |= (byte & 127) << shift
        shift += 7
        if byte < 128:
            return value


def main() -> None:
    with open(sys.argv[1], encoding="utf-8") as file:
        spec = load(file.read())
    baseline, serial, accepted = spec.Baseline(TICK_RATE), 0, {}
    for line in sys.stdin:
        tick, part = line.split()
        data = bytearray.fromhex(part)
        header = int.from_bytes(data[:2], "little")
        del data[:2]
        offset = header >> 2 & 15
        if offset == 15:
            offset += take_varint(data)
        place = [take_varint(data) for _ in range(4)] if header & 2 else [0, 0, 0, 0]
        _, index, last_fragment, fragment = place
        serial += ((header >> 6) - serial) % 1024
        for number in sorted(n for n in accepted if n <= serial):
            baseline.apply(accepted.pop(number))
        if fragment == 0:
            payload = b""
        payload += data
        if fragment < last_fragment or not payload:
            continue
        message = spec.message(baseline, int(tick), payload)
        accepted[serial + offset + 1 + index] = message
        for r in sorted(message.records, key=lambda r: r.id):
            if not r.gone:
                numbers = [n for field in spec.FIELDS for n in r[field]] + [n for point in r.points for n in point]
                print(tick, r.id, r.axis, r.detail, r.teleports, str(r.asleep).lower(), *numbers)


main()
