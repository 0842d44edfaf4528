"""Verbs that look at the data and stand for ordinary steps. Only these may import several steps."""
