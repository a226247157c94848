"""Whether new rows contradict a model's stored certificate."""

from typing import NamedTuple

from rulesure.errors import RulesureError
from rulesure.rules import Certificate, RuleFigures, RuleModel
from rulesure.theory.binomial import binomial_high, binomial_low
from rulesure.trust.figures import count_precisions


class Decay(NamedTuple):
    """Which stored limits the new rows contradict. Too few rows contradict nothing."""

    rules: tuple[bool, ...]
    any_rule: bool
    error: bool
    otherwise: bool = False

    def __bool__(self) -> bool:
        return any(self.rules) or self.any_rule or self.error or self.otherwise


def find_decay(model: RuleModel, fresh: Certificate) -> Decay:
    """Compare the model's stored certificate with one from `certify`.

    A rule has decayed if its upper limit on the new rows is below its stored lower limit. If nothing has changed, the
    chance of any false alarm is at most the sum of the two certificates' 1 - confidence.
    """
    stored = model.certificate
    if stored is None or fresh.fingerprint != stored.fingerprint:
        raise RulesureError("decay is found by comparing a model's stored certificate with a new one for that model")
    if not comparable(stored, fresh):
        raise RulesureError("one certificate is per group and the other per row, so they cannot be compared")
    each = (1 - fresh.confidence) / (count_precisions(model) + 1)

    def fell(old: RuleFigures | None, new: RuleFigures | None) -> bool:
        if old is None or new is None:
            return False
        return bool(binomial_high(successes=new.correct, trials=new.covered, delta=each) < old.precision_low)

    n_errors = 0 if fresh.performance is None else fresh.performance.n_errors
    least_error = binomial_low(successes=n_errors, trials=fresh.n_rows, delta=each)
    rose = stored.error_high is not None and bool(least_error > stored.error_high)
    rules = tuple(map(fell, stored.rules, fresh.rules))
    return Decay(rules, fell(stored.any_rule, fresh.any_rule), rose, fell(stored.otherwise, fresh.otherwise))


def comparable(stored: Certificate, fresh: Certificate) -> bool:
    return (stored.group is None) == (fresh.group is None)
