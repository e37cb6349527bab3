"""`./dev bench`: times warpool beside its peers, and checks every output."""

import os

# OpenMP reads this as it loads. Its threads stay awake between calls, but not into another runner's turn.
os.environ["KMP_BLOCKTIME"] = "5"
# Every daemon is the benchmark's own.
for _name in ("WARPOOL_SERVER", "WARPOOL_TOKEN", "WARPOOL_TOKEN_FILE", "WARPOOL_CA_FILE"):
    os.environ.pop(_name, None)
