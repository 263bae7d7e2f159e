"""with_tl2cgen.py CASE CC FLAGS...: compiles a tree model with tl2cgen, and prints every bit of its predictions."""

import contextlib
import sys

import lightgbm
import numpy as np
import tl2cgen
import treelite
import xgboost


def predict(case: str, cc: str, *flags: str) -> list[float]:
    random = np.random.default_rng(1)
    rows = random.normal(size=(1500, 8)).astype(np.float32)
    rows[:, 0] = random.integers(70, size=len(rows))
    score = np.sin(rows[:, 0]) + rows[:, 1] * rows[:, 2] + rows[:, 3]
    rows[random.random(rows.shape) < 0.05] = np.nan
    if case == "lightgbm":
        # Doubles, categories and a sigmoid, with `__builtin_expect` on the branches.
        data = lightgbm.Dataset(rows, score > 0, categorical_feature=[0])
        booster = lightgbm.train(
            {"objective": "binary", "num_threads": 1, "verbose": -1, "min_data_per_group": 5}, data, 30
        )
        model = treelite.frontend.from_lightgbm(booster)
        tl2cgen.annotate_branch(model, tl2cgen.DMatrix(rows.astype(np.float64)), "counts.json", nthread=1)
        parameters = {"parallel_comp": 4, "annotate_in": "counts.json"}
    else:
        # Floats and a softmax, with thresholds found in a table.
        labelled = xgboost.DMatrix(rows, np.digitize(score, [-0.5, 0.5]))
        trained = xgboost.train({"objective": "multi:softprob", "num_class": 3, "nthread": 1}, labelled, 10)
        model = treelite.frontend.from_xgboost(trained)
        parameters = {"parallel_comp": 3, "quantize": 1}
    tl2cgen.export_lib(model, toolchain=cc, libpath="./model.so", params=parameters, options=list(flags))
    matrix = tl2cgen.DMatrix(rows.astype(model.input_type))
    predictions = tl2cgen.Predictor("./model.so", nthread=1).predict(matrix)
    return list(predictions.ravel().tolist())


def main() -> None:
    # tl2cgen's log holds the time of day.
    with contextlib.redirect_stdout(sys.stderr):
        predictions = predict(*sys.argv[1:])
    print(*map(float.hex, predictions), sep="\n")


if __name__ == "__main__":
    main()
