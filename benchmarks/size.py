"""With UPLIFT_TINY set, a benchmark shows only that it still runs. Its figures mean nothing."""

import os

IS_TINY = bool(os.environ.get("UPLIFT_TINY"))


def sized[T](full: T, tiny: T) -> T:
    return tiny if IS_TINY else full
