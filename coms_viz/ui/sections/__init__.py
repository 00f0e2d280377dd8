"""The parts that pages are made of, a module for each topic."""
