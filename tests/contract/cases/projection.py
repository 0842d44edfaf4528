from tests.contract.cases import NUMBERS, Case

CASES = [
    Case("pca", lambda fe: fe.pca(), columns=(*NUMBERS, "flag", "color")),
    Case("pca-whitened", lambda fe: fe.pca(2, columns=list(NUMBERS), whiten=True)),
    Case("pca-share", lambda fe: fe.pca(0.8), columns=NUMBERS),
]
