"""The steps, one a file. They import `base` and never each other."""
