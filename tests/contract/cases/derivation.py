from tests.contract.cases import Case

CASES = [
    Case("derive", lambda fe: fe.derive(ratio="gappy / amount", big="ratio > 9 or tree == 'oak' and not flag")),
    Case("derive-dates-text", lambda fe: fe.derive(age="when - '2020-01-01'", kind="where(a > 0, tree, 'none')")),
    Case("derive-overwrite", lambda fe: fe.derive(price="log(price)", b="b / 10 - 1", c="a * b"), target="price"),
    Case("rename", lambda fe: fe.rename({"a": "b", "b": "a", "tree": "wood"})),
    Case("interactions", lambda fe: fe.interactions()),
    Case("interactions-only", lambda fe: fe.interactions(["b", "flag", "a"], degree=3, interaction_only=True)),
    Case("drop", lambda fe: fe.drop(["b", "tree"])),
    Case("datetime_parts", lambda fe: fe.datetime_parts()),
    Case("datetime_parts-cyclical", lambda fe: fe.datetime_parts(parts=["week", "hour"], cyclical=True)),
]
