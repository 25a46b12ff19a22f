# Rscript grf.R HISTORY CLIENTS EFFECTS. The history's last two columns are the arm and the outcome.
files <- commandArgs(trailingOnly = TRUE)
history <- as.matrix(read.csv(files[1], header = FALSE))
clients <- as.matrix(read.csv(files[2], header = FALSE))
d <- ncol(clients)
forest <- grf::causal_forest(
  history[, 1:d], Y = history[, d + 2], W = history[, d + 1],
  num.trees = 500, ci.group.size = 1, compute.oob.predictions = FALSE, num.threads = 1, seed = 1
)
write(predict(forest, clients)$predictions, files[3], ncolumns = 1)
