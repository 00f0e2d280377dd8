"""Sheets (CSV, JSON Lines, workbooks) as named, typed columns. It knows nothing of images."""
