"""The measures of the SHREC sketch track (Zhang 2019, eq. 14 to 19), and their confidence intervals.

Departure. A sketch is not a member of its class of C parts, so the tiers are C and 2C long, not C - 1 and 2(C - 1), and
both are divided by C. DCG is divided by that of the ideal ranking.
"""

import numpy as np

RATES = ("top1", "top5", "top10", "NN")  # Each query scores 0 or 1.
NAMES = (*RATES, "FT", "ST", "E", "DCG", "mAP")
E_LENGTH = 32
RECALLS = np.linspace(0, 1, 21)
_Z = 1.96
_RESAMPLES = 1000


def measure(ranks: np.ndarray, relevant: int) -> dict[str, float]:
    """One query's measures. `ranks` are the ascending places, from 1, at which its relevant parts were found."""
    if not relevant:
        return dict.fromkeys(NAMES, 0.0)

    def hits(length: int) -> int:
        return int(np.count_nonzero(ranks <= length))

    return {
        **{name: float(hits(length) > 0) for name, length in zip(RATES, (1, 5, 10, 1), strict=True)},
        "FT": hits(relevant) / relevant,
        "ST": hits(2 * relevant) / relevant,
        "E": 2 * hits(E_LENGTH) / (E_LENGTH + relevant),  # 2 / (1 / precision + 1 / recall)
        "DCG": _gain(ranks) / _gain(np.arange(1, relevant + 1)),
        "mAP": float(_precisions(ranks).sum() / relevant),
    }


def precision_curve(ranks: np.ndarray, relevant: int) -> np.ndarray:
    """At each of RECALLS, the best precision at that recall or a greater one."""
    best = np.maximum.accumulate(np.append(_precisions(ranks), 0)[::-1])[::-1]
    needed = np.ceil(RECALLS * relevant - 1e-9).astype(int)
    return best[np.clip(needed - 1, 0, len(ranks))]


def interval(name: str, values: np.ndarray) -> tuple[float, float]:
    """The 95% confidence interval of a measure's mean over queries: Wilson's for a rate, else a seeded bootstrap."""
    count, mean = len(values), float(values.mean())
    if name in RATES:
        spread = _Z * (mean * (1 - mean) / count + (_Z / (2 * count)) ** 2) ** 0.5
        low, high = (mean + _Z**2 / (2 * count) + np.array([-spread, spread])) / (1 + _Z**2 / count)
    else:
        random = np.random.default_rng(0)
        low, high = np.percentile([random.choice(values, count).mean() for _ in range(_RESAMPLES)], [2.5, 97.5])
    return max(float(low), 0.0), min(float(high), 1.0)


def _precisions(ranks: np.ndarray) -> np.ndarray:
    return np.arange(1, len(ranks) + 1) / ranks


def _gain(ranks: np.ndarray) -> float:
    return float((1 / np.log2(np.maximum(ranks, 2))).sum())
