"""A GLM that finds its own terms and learns how hard to shrink each."""
