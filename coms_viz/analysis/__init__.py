"""A folder for each question that the product answers."""
