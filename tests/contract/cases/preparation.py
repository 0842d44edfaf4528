from tests.contract.cases import Case

CASES = [
    Case("impute", lambda fe: fe.impute()),
    Case("impute-indicator", lambda fe: fe.impute(indicator=True)),
    Case("impute-median", lambda fe: fe.impute(strategy="median")),
    Case("impute-constant", lambda fe: fe.impute(fill_value={"gappy": -1, "tree": "none"})),
    Case("drop_missing-rows", lambda fe: fe.drop_missing()),
    Case("drop_missing-columns", lambda fe: fe.drop_missing(axis="columns")),
    Case("map_ordinal", lambda fe: fe.map_ordinal()),
    Case("map_ordinal-given", lambda fe: fe.map_ordinal({"tree": {"elm": 1, "oak": 2.5, "yew": 4}})),
    Case("encode_labels", lambda fe: fe.encode_labels()),
    Case("encode_labels-features", lambda fe: fe.encode_labels(["color", "tree", "label"])),
    Case("one_hot", lambda fe: fe.one_hot()),
    Case("one_hot-drop", lambda fe: fe.one_hot(drop="first")),
    Case("one_hot-sparse", lambda fe: fe.one_hot(sparse=True)),
    Case("scale", lambda fe: fe.scale()),
    Case("scale-minmax", lambda fe: fe.scale(method="minmax")),
    Case("scale-robust-target", lambda fe: fe.scale(["a", "gappy", "price"], method="robust"), target="price"),
]
