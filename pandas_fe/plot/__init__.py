"""Drawing results with matplotlib. Each function takes labelled numbers and `ax`, and returns the axes."""

try:
    import matplotlib  # noqa: F401
except ImportError as error:
    raise ImportError("plots need matplotlib. Install it with: pip install matplotlib") from error
