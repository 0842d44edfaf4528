"""Threads, progress and size limits."""
