"""The language of `derive`. Text is parsed to a small tree and interpreted; it is never run as code."""
