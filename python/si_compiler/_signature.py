"""A function's types, as NumPy's and as those of ctypes. NumPy is imported only for a struct."""

import ctypes
import math
from typing import Any, Literal

# A scalar's name or `struct NAME`, and the lengths of the arrays around it, from the outermost.
Type = tuple[str, list[int]]
# The name and type of each field.
Struct = list[tuple[str, Type]]
Parameter = tuple[Literal["value", "slice", "pointer"], Type]

# NumPy and ctypes recurse on a type's depth, and so does this module.
MOST_NESTED_STRUCTS = 100

# C's types: a struct or a union, whose members are not known, and a pointer that is returned.
OPAQUE_STRUCT = "struct "
POINTER = "*void"

SCALARS: dict[str, Any] = {
    "bool": ctypes.c_bool,
    "sbyte": ctypes.c_int8,
    "byte": ctypes.c_uint8,
    "short": ctypes.c_int16,
    "ushort": ctypes.c_uint16,
    "int": ctypes.c_int32,
    "uint": ctypes.c_uint32,
    "long": ctypes.c_int64,
    "ulong": ctypes.c_uint64,
    "float": ctypes.c_float,
    "double": ctypes.c_double,
}


class Signature:
    def __init__(self, parameters: list[Parameter], result: Type | None, structs: dict[str, Struct]) -> None:
        level = set(structs)
        for _ in range(MOST_NESTED_STRUCTS):
            level = {name for outer in level for _, (name, _) in structs[outer] if name in structs}
        if level:
            raise NotImplementedError(f"Python cannot use structs that are nested over {MOST_NESTED_STRUCTS} deep")
        self.parameters, self.structs = parameters, structs
        self.result = result[0] if result else ""
        self.c_types = {"": None, POINTER: ctypes.c_void_p, **SCALARS}
        self.dtypes = dict(SCALARS)

    def c_function(self, address: int, owner: object) -> Any:
        """An array goes as a pointer to its scalars, and structs as `void *`, which is what Numba understands."""
        if OPAQUE_STRUCT in self.structs:
            raise TypeError("ctypes cannot pass a struct of C without its members; declare them, and use `address`")
        types = []
        for passing, (name, _) in self.parameters:
            pointer = ctypes.POINTER(SCALARS[name]) if name in SCALARS else ctypes.c_void_p
            types += [self.c_type(name)] if passing == "value" else [pointer]
            types += [ctypes.c_int32] if passing == "slice" else []
        result = self.c_type(self.result)
        # CFUNCTYPE keeps its arguments for ever, so it must not see the classes of structs.
        function: Any = (ctypes.CFUNCTYPE(None) if self.has_c_structs() else ctypes.CFUNCTYPE(result, *types))(address)
        function.restype, function.argtypes, function.owner = result, tuple(types), owner
        return function

    def has_c_structs(self) -> bool:
        return not self.c_types.keys().isdisjoint(self.structs)

    def c_type(self, name: str) -> Any:
        if name not in self.c_types:
            fields = []
            for field, (innermost, lengths) in self.structs[name]:
                # ctypes puts a struct with nested arrays in the wrong registers.
                fields.append(
                    (field, self.c_type(innermost) * math.prod(lengths) if lengths else self.c_type(innermost))
                )
            self.c_types[name] = type(name.removeprefix("struct "), (ctypes.Structure,), {"_fields_": fields})
        return self.c_types[name]

    def dtype(self, name: str) -> Any:
        import numpy as np

        if name not in self.dtypes:
            fields = [(field, self.dtype(ty), tuple(lengths)) for field, (ty, lengths) in self.structs[name]]
            self.dtypes[name] = np.dtype(fields, align=True)
        return self.dtypes[name]

    def record_of(self, result: bytes) -> Any:
        if self.result == OPAQUE_STRUCT:
            return bytearray(result)
        import numpy as np

        return np.frombuffer(bytearray(result), (np.record, self.dtype(self.result)))[0]

    def check_items(self, struct: str, argument: Any) -> None:
        """Raises unless the buffer holds that struct. The message follows the words "the argument"."""
        import numpy as np

        if isinstance(argument, ctypes.Array | ctypes.Structure):
            # Before Python 3.12 their buffers leave out padding.
            item: Any = type(argument)
            while issubclass(item, ctypes.Array):
                item = item._type_
            given = np.dtype(item)
        else:
            given = np.asarray(argument).dtype
        if not is_laid_out_as(self.dtype(struct), given):
            raise TypeError(f"has the dtype {given}, where it needs {self.dtype(struct)}")


def is_laid_out_as(wanted: Any, given: Any) -> bool:
    """Fields may have other names, but not each other's."""
    if wanted.shape != given.shape or wanted.itemsize != given.itemsize:
        return False
    wanted, given = wanted.base, given.base
    if wanted.names is None or given.names is None:
        return bool(wanted == given)
    names = sorted(given.names, key=lambda name: given.fields[name][1])
    return len(names) == len(wanted.names) and all(
        (own == other or other not in wanted.fields)
        and wanted.fields[own][1] == given.fields[other][1]
        and is_laid_out_as(wanted[own], given[other])
        for own, other in zip(wanted.names, names, strict=True)
    )
