"""Each module yields its races from `races()`."""
