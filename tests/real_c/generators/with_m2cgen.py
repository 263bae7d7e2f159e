"""with_m2cgen.py CASE CC FLAGS...: compiles m2cgen's C for a model, and prints every bit of its predictions."""

import ctypes
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import lightgbm
import m2cgen
import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.svm import SVC

MODELS: dict[str, Callable[[], Any]] = {
    "forest": lambda: RandomForestClassifier(8, max_depth=6, random_state=1),
    "boosted": lambda: lightgbm.LGBMClassifier(n_estimators=10, n_jobs=1, verbose=-1),
    "svm": lambda: SVC(decision_function_shape="ovo"),
}


def main() -> None:
    case, cc, *flags = sys.argv[1:]
    rows = np.random.default_rng(1).normal(size=(200, 5))
    model = MODELS[case]().fit(rows, np.digitize(rows[:, 0] * rows[:, 1] + rows[:, 2], [-0.5, 0.5]))
    Path("model.c").write_text(m2cgen.export_to_c(model))
    subprocess.run([cc, *flags, "-shared", "-fPIC", "model.c", "-o", "model.so", "-lm"], check=True)
    score = ctypes.CDLL("./model.so").score
    predictions = np.zeros((len(rows), 3))
    for row, prediction in zip(rows, predictions, strict=True):
        score(row.ctypes, prediction.ctypes)
    expected = model.decision_function(rows) if case == "svm" else model.predict_proba(rows)
    np.testing.assert_allclose(predictions, expected, atol=1e-6)
    print(*map(float.hex, predictions.ravel().tolist()), sep="\n")


if __name__ == "__main__":
    main()
