"""What a drawing that was made by a machine, or to scale, says beyond its looks: its very lines, and its size."""

import numpy as np

_TRACED = 0.004, 0.3  # The misfit of a line image and itself drawn again, and of two that are merely alike.
_PLACES = 3  # How many errors a misfit is worth.
_UNRELATED = 0.5  # An error in size that says nothing for a part.
RULED, BY_EYE = 0.004, 0.06  # The least errors in size that mean anything.


def nearness(error: np.ndarray, least: float, most: float) -> np.ndarray:
    """The logit that an error is worth when nobody knows how exact the drawing is meant to be.

    Every order of precision from `least` to `most` is taken as equally likely, so halving the error doubles the odds.
    It is never negative: a drawing that is not exact loses nothing.
    """
    return np.log(most / np.hypot(error, least)).clip(0)


def same_size(drawn: np.ndarray, seen: np.ndarray, length: np.ndarray, least: float) -> np.ndarray:
    """The logit for sides that agree, along the last axis. Those far shorter than `length` may differ more."""
    errors = (drawn - seen) / (np.maximum(drawn, seen) + 0.02 * length[..., None])
    return errors.shape[-1] * nearness(np.sqrt(np.square(errors).sum(axis=-1)), least, _UNRELATED)


def same_lines(drawn: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """The logit for pairs of line images whose lines lie on each other."""
    return _PLACES * nearness(misfit(drawn, seen).mean(axis=0), *_TRACED)


def misfit(drawn: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """For pairs of framed line images, (2, n): the share of each one's ink that the other has no pixel on or beside."""
    ink, width = np.array([drawn, seen]).reshape(2, len(drawn), -1), drawn.shape[-1]
    near = ink.copy()
    for step in (1, width):
        near[..., step:] |= ink[..., :-step]
        near[..., :-step] |= ink[..., step:]
    return (ink & ~near[::-1]).sum(axis=2, dtype=np.uint16) / ink.sum(axis=2, dtype=np.uint16).clip(1)
