"""The thread budget of a fit."""

from threadpoolctl import threadpool_limits


def one_blas_thread() -> threadpool_limits:
    """More gain nothing on these small matrices, stall on a busy machine, and would make the
    last digits of a score depend on the number of cores."""
    return threadpool_limits(1, user_api="blas")
