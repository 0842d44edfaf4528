from tests.contract.cases import Case

CASES = [
    Case("drop", lambda fe: fe.drop(["b", "tree"])),
    Case("datetime_parts", lambda fe: fe.datetime_parts()),
    Case("datetime_parts-cyclical", lambda fe: fe.datetime_parts(parts=["week", "hour"], cyclical=True)),
]
