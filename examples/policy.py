#!/usr/bin/env python3
"""A spill policy for `--spill 'exec:python3 examples/policy.py'`. See docs/own-allocator.md.

It is Chaitin's rule, written as a linear model over the logarithms of the features. Learn other weights for it.
"""

import json
import math
import sys

WEIGHTS: dict[str, float] = {"cost": 1.0, "degree": -1.0}
# This keeps the logarithm of a feature that is 0 finite.
TINY: float = 1e-9


def score(candidate: dict[str, float]) -> float:
    return sum(weight * math.log(candidate[feature] + TINY) for feature, weight in WEIGHTS.items())


if __name__ == "__main__":
    for line in sys.stdin:
        scores = [score(candidate) for candidate in json.loads(line)["candidates"]]
        print(json.dumps({"spill": scores.index(min(scores))}), flush=True)
