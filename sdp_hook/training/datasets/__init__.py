"""The public datasets: where they come from, and which rows the papers use."""
