"""One module for each group of measurements. Each section prints its tables through the `Bench` it is given."""
