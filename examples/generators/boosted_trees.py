"""Trains a LightGBM model, writes it as nested ifs in one function, and checks the compiled predictions."""

from typing import Any

import lightgbm
import numpy as np

from twins import Doubles, Twins, argument_parser, check, literal

FEATURES = 20
LEAVES = 31
LINES_PER_TREE = 4 * LEAVES - 2


def train(x: Doubles, n_trees: int) -> lightgbm.Booster:
    """Friedman's first regression problem, with noise, so that late trees still find splits."""
    y = 10 * np.sin(np.pi * x[:, 0] * x[:, 1]) + 20 * (x[:, 2] - 0.5) ** 2 + 10 * x[:, 3] + 5 * x[:, 4]
    y += np.random.default_rng(2).normal(size=len(x))
    settings = {"num_leaves": LEAVES, "learning_rate": 0.02, "num_threads": 1, "deterministic": True, "verbose": -1}
    return lightgbm.train(settings, lightgbm.Dataset(x, y), n_trees)


def write_node(twins: Twins, node: dict[str, Any], result: str, depth: int) -> None:
    if "leaf_value" in node:
        twins.line(f"{result} = {literal(node['leaf_value'])};", depth)
        return
    # The training data has no categories and no missing values, which would need other tests.
    assert (node["decision_type"], node["missing_type"]) == ("<=", "None")
    twins.line(f"if (input[{node['split_feature']}] > {literal(node['threshold'])}) {{", depth)
    write_node(twins, node["right_child"], result, depth + 1)
    twins.line("} else {", depth)
    write_node(twins, node["left_child"], result, depth + 1)
    twins.line("}", depth)


def translate(model: lightgbm.Booster) -> Twins:
    twins = Twins(model.num_feature(), 1)
    trees = {f"var{i}": tree["tree_structure"] for i, tree in enumerate(model.dump_model()["tree_info"])}
    for name, root in trees.items():
        twins.variable(name)
        write_node(twins, root, name, 1)
    twins.line(f"output[0] = {' + '.join(trees)};")
    return twins


def main() -> None:
    options = argument_parser(__doc__).parse_args()
    random = np.random.default_rng(1)
    model = train(random.random((5000, FEATURES)), max(1, options.lines // LINES_PER_TREE))
    source = translate(model).write(options.out_dir, "boosted_trees")
    if not options.write_only:
        inputs = random.random((1000, FEATURES))
        check(options, source, inputs, np.asarray(model.predict(inputs)).reshape(-1, 1))


if __name__ == "__main__":
    main()
