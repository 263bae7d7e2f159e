"""with_casadi.py CASE CC FLAGS...: solves a problem through CasADi's JIT, and prints every bit of the answer."""

import sys
from typing import Any

import casadi
import numpy as np

STEPS = 20


def swing_step() -> casadi.Function:
    """One Runge-Kutta step of a pendulum on a cart."""
    x, u = casadi.SX.sym("x", 4), casadi.SX.sym("u")

    def rate(x: casadi.SX) -> casadi.SX:
        sin, cos = casadi.sin(x[1]), casadi.cos(x[1])
        push = (u + 0.3 * sin * (x[3] ** 2 + 9.81 * cos) - 0.1 * casadi.tanh(4 * x[2])) / (1 + 0.3 * sin**2)
        return casadi.vertcat(x[2], x[3], push, -push * cos - 9.81 * sin)

    k1 = rate(x)
    k2 = rate(x + 0.05 * k1)
    k3 = rate(x + 0.05 * k2)
    k4 = rate(x + 0.1 * k3)
    return casadi.Function("step", [x, u], [x + (k1 + 2 * k2 + 2 * k3 + k4) / 60])


def control(case: str, jit: dict[str, Any]) -> list[casadi.DM]:
    symbols = casadi.SX if case == "sx" else casadi.MX
    x, u = symbols.sym("x", 4, STEPS + 1), symbols.sym("u", 1, STEPS)
    gaps = casadi.horzcat(swing_step().map(STEPS)(x[:, :-1], u) - x[:, 1:], x[:, 0] - casadi.DM([1, 0.8, 0, 0]))
    cost = casadi.sumsqr(x) + casadi.sum2(casadi.sqrt(1 + u**2) + casadi.if_else(u > 1, (u - 1) ** 3, 0))
    cost += casadi.fmax(x[0, 5], 0) ** 3 + casadi.atan2(x[1, 9], 2) ** 2 + casadi.log1p(casadi.exp(x[2, 3]))
    if case == "mx":
        # These bring in CasADi's own C: a spline, a sparse solver and products of matrices.
        grid = np.linspace(-6, 6, 13)
        spline = casadi.interpolant("spline", "bspline", [grid], np.cosh(grid / 3))
        matrix = 3 * casadi.DM.eye(4) + x[:, 2:5] @ x[:, 2:5].T
        cost += spline(u[0]) + casadi.sumsqr(casadi.solve(matrix, x[:, -1], "qr"))
    problem = {"x": casadi.veccat(u, x), "f": cost, "g": casadi.vec(gaps)}
    solver = casadi.nlpsol(
        "solver", "ipopt", problem, {**jit, "print_time": 0, "ipopt": {"print_level": 0, "sb": "yes"}}
    )
    answer = solver(lbx=-5, ubx=5, lbg=0, ubg=0)
    assert solver.stats()["success"]
    return [casadi.DM(solver.stats()["iter_count"]), answer["f"], answer["x"], answer["lam_g"]]


def whole_solver(jit: dict[str, Any]) -> list[casadi.DM]:
    """Here the solver itself becomes C, and prints its iterations from there."""
    x, p = casadi.MX.sym("x", 5), casadi.MX.sym("p")
    cost = casadi.sumsqr(1 - x) + p * casadi.sumsqr(x[1:] - x[:-1] ** 2)
    options = {"qpsol": "qrqp", "print_time": 0, "print_header": 0, "qpsol_options": {"print_header": 0}}
    solver = casadi.nlpsol("solver", "sqpmethod", {"x": x, "p": p, "f": cost, "g": casadi.sumsqr(x)}, options)
    answer = solver(x0=0.5, p=p, lbx=0.3, lbg=0, ubg=2)
    solve = casadi.Function("solve", [p], [casadi.vertcat(answer["f"], answer["x"])], jit)
    return [solve(weight) for weight in (1, 10, 100)]


def main() -> None:
    case, cc, *flags = sys.argv[1:]
    jit = {"jit": True, "compiler": "shell", "jit_options": {"compiler": cc, "linker": cc, "flags": flags}}
    for result in whole_solver(jit) if case == "solver" else control(case, jit):
        print(*map(float.hex, result.nonzeros()), sep="\n")


if __name__ == "__main__":
    main()
