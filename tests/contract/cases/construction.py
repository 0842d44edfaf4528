import numpy as np

from tests.contract.cases import Case

CASES = [
    Case("prepare", lambda fe: fe.prepare()),
    Case("prepare-amount", lambda fe: fe.prepare(), target="price"),
    Case("prepare-trees", lambda fe: fe.prepare(model="trees"), cross_fitted=True),
    Case("spline", lambda fe: fe.spline()),
    Case("spline-linear", lambda fe: fe.spline(knots="uniform", degree=2, extrapolation="linear")),
    Case("spline-keep", lambda fe: fe.spline(["a", "gappy"], keep=True)),
    Case("power", lambda fe: fe.power()),
    Case("power-log1p", lambda fe: fe.power(["count", "gappy"], method="log1p")),
    Case("power-log-target", lambda fe: fe.power(["amount", "price"], method="log"), target="price"),
    Case("bin", lambda fe: fe.bin()),
    Case("bin-uniform", lambda fe: fe.bin(method="uniform")),
    Case("bin-edges", lambda fe: fe.bin(["a", "gappy"], bins=[-np.inf, 0, 10, np.inf])),
    Case("clip", lambda fe: fe.clip()),
    Case("group_rare", lambda fe: fe.group_rare(max_levels=2)),
    Case("group_rare-listed", lambda fe: fe.group_rare(["size", "count"], min_frequency=15)),
    Case("target_encode", lambda fe: fe.target_encode(), cross_fitted=True),
    Case("target_encode-woe", lambda fe: fe.target_encode(method="woe"), cross_fitted=True),
    Case("target_encode-amount", lambda fe: fe.target_encode(smooth=5), target="price", cross_fitted=True),
    Case(
        "target_encode-classes",
        lambda fe: fe.target_encode(),
        target="color",
        columns=("a", "tree", "size"),
        cross_fitted=True,
    ),
]
