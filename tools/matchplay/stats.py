"""Elo and the sequential test, from the results of game pairs.

The two games of an opening are correlated, so the pair is the unit of every statistic.
`counts[i]` is the number of pairs in which the first engine scored i half points.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

PAIR_SCORES = (0.0, 0.25, 0.5, 0.75, 1.0)
ELO_SCALE = 400
TAIL_PROBABILITY = 0.025  # on each side of a 95% interval
Z_SCORE = NormalDist().inv_cdf(1 - TAIL_PROBABILITY)

SPRT_ERROR_RATE = 0.05  # both alpha and beta
LLR_BOUND = math.log((1 - SPRT_ERROR_RATE) / SPRT_ERROR_RATE)
UNSEEN_OUTCOME_COUNT = 1e-3  # lets a hypothesis give weight to outcomes that have not occurred
BISECTION_STEPS = 50


@dataclass(frozen=True)
class EloEstimate:
    """A logistic Elo difference and its 95% interval. Infinite at a score of 0% or 100%."""

    elo: float
    low: float
    high: float

    @property
    def error(self) -> float:
        return (self.high - self.low) / 2


def elo_from_score(score: float) -> float:
    if score <= 0:
        return -math.inf
    if score >= 1:
        return math.inf
    return ELO_SCALE * math.log10(score / (1 - score))


def score_from_elo(elo: float) -> float:
    return 1 / (1 + math.pow(10, -elo / ELO_SCALE))


def estimate_elo(counts: Sequence[int]) -> EloEstimate | None:
    pairs = sum(counts)
    if pairs == 0:
        return None
    outcomes = list(zip(counts, PAIR_SCORES, strict=True))
    mean = sum(count * score for count, score in outcomes) / pairs
    if max(counts) == pairs:
        return _estimate_from_identical_pairs(mean, pairs)
    variance = sum(count * (score - mean) ** 2 for count, score in outcomes) / pairs
    # Scaling by the slope keeps the bar finite where the score's own interval passes 100%.
    elo_per_score = ELO_SCALE / (math.log(10) * mean * (1 - mean))
    error = Z_SCORE * math.sqrt(variance / pairs) * elo_per_score
    elo = elo_from_score(mean)
    return EloEstimate(elo, elo - error, elo + error)


def _estimate_from_identical_pairs(score: float, pairs: int) -> EloEstimate:
    """With no variance to go by, bound the share of other outcomes that luck could hide."""
    seen_share = math.pow(TAIL_PROBABILITY, 1 / pairs)
    worst, best = score * seen_share, 1 - (1 - score) * seen_share
    return EloEstimate(elo_from_score(score), elo_from_score(worst), elo_from_score(best))


@dataclass(frozen=True)
class Sprt:
    """A generalised SPRT of H0 (the difference is elo0) against H1 (it is elo1)."""

    elo0: float
    elo1: float

    def llr(self, counts: Sequence[int]) -> float:
        if not any(counts):
            return 0.0
        weights = [count or UNSEEN_OUTCOME_COUNT for count in counts]
        under_h0 = _best_log_likelihood(weights, score_from_elo(self.elo0))
        under_h1 = _best_log_likelihood(weights, score_from_elo(self.elo1))
        return under_h1 - under_h0

    def accepted(self, counts: Sequence[int]) -> str | None:
        llr = self.llr(counts)
        if abs(llr) < LLR_BOUND:
            return None
        return "H1" if llr > 0 else "H0"


def _best_log_likelihood(weights: Sequence[float], mean: float) -> float:
    """The log likelihood, up to a constant, of the likeliest distribution with this mean.

    That distribution is frequency / (1 + m * (score - mean)), for the one Lagrange multiplier m
    that gives it the right mean. Unlike the normal approximation, this holds for lopsided results.
    """
    terms = [(weight, score - mean) for weight, score in zip(weights, PAIR_SCORES, strict=True)]
    low, high = -1 / (1 - mean), 1 / mean
    for _ in range(BISECTION_STEPS):
        multiplier = (low + high) / 2
        if sum(weight * offset / (1 + multiplier * offset) for weight, offset in terms) > 0:
            low = multiplier
        else:
            high = multiplier
    return -sum(weight * math.log1p(multiplier * offset) for weight, offset in terms)
