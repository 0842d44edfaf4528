from sklearn.linear_model import LinearRegression
from sklearn.tree import DecisionTreeClassifier

from tests.contract.cases import NUMBERS, Case

TREE = DecisionTreeClassifier(max_depth=3)

CASES = [
    Case("select_features", lambda fe: fe.select_features()),
    Case("select_features-k", lambda fe: fe.select_features(by="pearson", k=3)),
    Case("select_features-probes", lambda fe: fe.select_features(by=["pearson", "dcor"], probes=5), target="price"),
    Case("select_features-estimator", lambda fe: fe.select_features(by=TREE, threshold="0.5*mean")),
    Case("select_features-rfe", lambda fe: fe.select_features(search="rfe", k=3, step=3), target="price"),
    Case("select_features-stepwise", lambda fe: fe.select_features(search="stepwise", fpr=(0.05, 0.1))),
    Case(
        "select_features-sequential",
        lambda fe: fe.select_features(by=LinearRegression(), search="forward", k=1, cv=2),
        target="price",
        columns=NUMBERS,
    ),
    Case("drop_redundant", lambda fe: fe.drop_redundant(correlation=0.1)),
]
