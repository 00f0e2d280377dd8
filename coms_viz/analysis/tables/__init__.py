"""The copula views for any numbers: a table, its pairs, and the families fitted to them."""
