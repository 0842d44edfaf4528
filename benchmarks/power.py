"""How often each ranking method puts a real feature above all the noise. Prints the table in docs/ranking.md."""

import numpy as np
import pandas as pd

import pandas_fe  # noqa: F401
from pandas_fe.ranking import DEFAULT_METHODS
from pandas_fe.ranking.methods import METHODS

N_TABLES, N_ROWS, N_FEATURES = 100, 200, 10
# Each signal, and the share of the target's variance that it explains.
SIGNALS = {
    "linear": (lambda x: x[0], 0.05),
    "monotone": (lambda x: np.exp(4 * x[0]), 0.1),
    "curved": (lambda x: x[0] ** 2, 0.15),
    "periodic": (lambda x: np.cos(6 * np.pi * x[0]), 0.3),
    "interaction": (lambda x: x[0] * x[1], 0.4),
}


def trial(signal, share, seed):
    """Whether each method's best feature is a real one. chi2 needs classes, so it gets the target's sign."""
    rng = np.random.default_rng(seed)
    x = pd.DataFrame(rng.uniform(-1, 1, (N_ROWS, N_FEATURES)))
    effect = signal(x).to_numpy()
    y = (effect - effect.mean()) / effect.std() * share**0.5 + rng.normal(size=N_ROWS) * (1 - share) ** 0.5
    real = {0, 1} if signal is SIGNALS["interaction"][0] else {0}
    x = x[rng.permutation(N_FEATURES)] + 1  # shuffled, so that ties favour no feature
    rankings = {
        f"`{method}`": x.fe.rank_features(y > 0 if method == "chi2" else y, methods=method) for method in METHODS
    }
    rankings["default five"] = x.fe.rank_features(y, methods=DEFAULT_METHODS)
    return {name: ranking.index[0] in real for name, ranking in rankings.items()}


def main():
    power = pd.DataFrame(
        {
            name: pd.DataFrame(trial(*signal, seed) for seed in range(N_TABLES)).mean()
            for name, signal in SIGNALS.items()
        }
    )
    print("| Method |", " | ".join(power), "|")
    print("| --- |" + " ---: |" * power.shape[1])
    for method, row in power.iterrows():
        print(f"| {method} |", " | ".join(f"{share:.0%}" for share in row), "|")


if __name__ == "__main__":
    main()
