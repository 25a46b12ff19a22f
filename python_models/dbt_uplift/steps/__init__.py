"""One module for each Python model: relations in, learners applied, a table out."""
