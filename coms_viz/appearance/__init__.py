"""The appearance models of Guillamet and Moghaddam (2002)."""
