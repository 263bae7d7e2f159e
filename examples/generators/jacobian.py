"""Writes the Jacobian of a mechanical model from CasADi's instruction list, and checks the compiled function."""

import itertools
from collections.abc import Callable

import casadi
import numpy as np

from twins import Twins, argument_parser, check, literal

BODIES = 3
DT = 0.01

OPERATORS = {
    casadi.OP_ADD: "{0} + {1}",
    casadi.OP_SUB: "{0} - {1}",
    casadi.OP_MUL: "{0} * {1}",
    casadi.OP_DIV: "{0} / {1}",
    casadi.OP_NEG: "-{0}",
    casadi.OP_SQ: "{0} * {0}",
    casadi.OP_TWICE: "2.0 * {0}",
    casadi.OP_INV: "1.0 / {0}",
    casadi.OP_SQRT: "sqrt({0})",
}
C_FUNCTIONS = {casadi.OP_SIN: "sin", casadi.OP_COS: "cos", casadi.OP_EXP: "exp", casadi.OP_LOG: "log"}

# From displacements and velocities, with one column for each body, to accelerations.
Model = Callable[[casadi.SX, casadi.SX], casadi.SX]


def chain(q: casadi.SX, v: casadi.SX) -> casadi.SX:
    """Masses joined by springs, hanging between two walls."""
    ends = casadi.horzcat(casadi.SX(3, 1), q, casadi.SX(3, 1))
    links = ends[:, 1:] - ends[:, :-1] + casadi.DM([2, 0, 0])
    pull = 40 * links * casadi.repmat(1 - 1.5 / casadi.sqrt(casadi.sum1(links**2)), 3, 1)
    return pull[:, 1:] - pull[:, :-1] - 0.1 * v + casadi.DM([0, 0, -9.81])


def pendulums(q: casadi.SX, v: casadi.SX) -> casadi.SX:
    """A row of pendulums joined by torsion springs. Its sines need `extern`."""
    twist = casadi.horzcat(q, 0) - casadi.horzcat(0, q)
    return 40 * (twist[:, 1:] - twist[:, :-1]) - 0.1 * v - 9.81 * casadi.sin(q)


MODELS: dict[str, tuple[Model, int]] = {"chain": (chain, 3), "pendulums": (pendulums, 1)}


def jacobian(model: Model, dimensions: int, steps: int) -> casadi.Function:
    """How the state after some Runge-Kutta steps depends on the first, as a predictive controller needs to know."""

    def rate(x: casadi.SX) -> casadi.SX:
        q, v = x[:dimensions, :], x[dimensions:, :]
        return casadi.vertcat(v, model(q, v))

    x = start = casadi.SX.sym("x", 2 * dimensions, BODIES)
    for _ in range(steps):
        k1 = rate(x)
        k2 = rate(x + DT / 2 * k1)
        k3 = rate(x + DT / 2 * k2)
        k4 = rate(x + DT * k3)
        x = x + DT / 6 * (k1 + 2 * k2 + 2 * k3 + k4)
    return casadi.Function("jacobian", [casadi.vec(start)], [casadi.jacobian(x, start)])


def translate(f: casadi.Function) -> Twins:
    """One statement for each instruction. The output is the Jacobian's nonzero entries."""
    twins = Twins(f.nnz_in(0), f.nnz_out(0))
    for i in range(f.sz_w()):
        twins.variable(f"w{i}")
    externs = set()
    for k in range(f.n_instructions()):
        op, sources, targets = f.instruction_id(k), f.instruction_input(k), f.instruction_output(k)
        if op == casadi.OP_OUTPUT:
            twins.line(f"output[{targets[1]}] = w{sources[0]};")
            continue
        if op == casadi.OP_INPUT:
            value = f"input[{sources[1]}]"
        elif op == casadi.OP_CONST:
            value = literal(f.instruction_constant(k))
        elif op in C_FUNCTIONS:
            value = f"{C_FUNCTIONS[op]}(w{sources[0]})"
            externs.add(C_FUNCTIONS[op])
        else:
            value = OPERATORS[op].format(*(f"w{i}" for i in sources))
        twins.line(f"w{targets[0]} = {value};")
    for name in sorted(externs):
        twins.extern(name)
    return twins


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--model", choices=MODELS, default="chain")
    options = parser.parse_args()
    sizes = (jacobian(*MODELS[options.model], steps) for steps in itertools.count(1))
    f = next(f for f in sizes if f.n_instructions() + f.sz_w() >= options.lines)
    source = translate(f).write(options.out_dir, "jacobian")
    if not options.write_only:
        inputs = np.random.default_rng(1).random((20, f.nnz_in(0)))
        check(options, source, inputs, np.array([f(row).nonzeros() for row in inputs]))


if __name__ == "__main__":
    main()
