"""Holding rows out, and scoring recipes on them."""
