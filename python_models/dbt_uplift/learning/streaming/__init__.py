"""Learning from every row of a history that is larger than the sample, in bounded memory."""
