"""What the visitor chooses: dataset, labels, preset, picture and protocol."""
