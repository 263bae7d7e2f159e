"""with_sympy.py CASE CC FLAGS...: wraps a Jacobian with SymPy's `autowrap`, and prints every bit of its values."""

import os
import sys

import numpy as np
import sympy
from sympy.utilities.autowrap import autowrap


def main() -> None:
    backend, cc, *flags = sys.argv[1:]
    # SymPy passes `-std=c99`, which hides the `M_PI` that it writes, from gcc too.
    os.environ.update(CC=cc, LDSHARED=f"{cc} -shared", CFLAGS=" ".join([*flags, "-D_DEFAULT_SOURCE"]))
    x, y, z = symbols = sympy.symbols("x y z")
    bent = sympy.Piecewise((x**3 / 7, x < y), (sympy.exp(-z) * sympy.sqrt(2), True))
    field = sympy.Matrix([sympy.sin(sympy.pi * x * y) / (1 + z**2), sympy.atan2(y, x) + sympy.erf(z), bent])
    results = field.jacobian(symbols).row_join(sympy.Matrix([abs(x - y), sympy.Max(x, y, z), sympy.floor(9 * z)]))
    compiled = autowrap(results, args=symbols, backend=backend, tempdir="build")
    for row in np.random.default_rng(1).normal(size=(30, 3)):
        values = compiled(*row)
        exact = results.subs(dict(zip(symbols, row, strict=True))).evalf()
        np.testing.assert_allclose(values, np.array(exact, dtype=float), atol=1e-9)
        print(*map(float.hex, values.ravel().tolist()))
    try:
        compiled(1, 2, "three")
    except TypeError as error:
        print(error)


if __name__ == "__main__":
    main()
