from tests.contract.cases import NUMBERS, Case

CASES = [
    Case("pca", lambda fe: fe.pca(), columns=(*NUMBERS, "flag", "color")),
    Case("pca-whitened", lambda fe: fe.pca(2, columns=list(NUMBERS), whiten=True)),
    Case("pca-share", lambda fe: fe.pca(0.8), columns=NUMBERS),
    Case("kpca", lambda fe: fe.kpca(3, gamma=0.1), columns=(*NUMBERS, "flag", "color")),
    Case("kpca-landmarks", lambda fe: fe.kpca(kernel="poly", degree=2, landmarks=40), columns=NUMBERS),
    Case("lda", lambda fe: fe.lda(), columns=(*NUMBERS, "flag", "color")),
]
