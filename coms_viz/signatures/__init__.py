"""Ways to sum up local descriptors as one vector, and to classify such vectors."""
