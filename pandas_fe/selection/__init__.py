"""Ways of choosing columns, one a file. The steps load them on first use."""
