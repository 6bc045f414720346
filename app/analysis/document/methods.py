"""The paragraph that states the methods."""

from collections.abc import Sequence

from ...scoring.comparison import SIGNIFICANCE_LEVEL
from ...scoring.resampling import MOST_DRAWS, RESAMPLES
from ..contests import Findings
from ..inputs import Scope
from ..similarity import FACTOR
from ..suspects import ERROR_FACTOR


def methods(findings: Sequence[Findings], scope: Scope) -> str:
    """Return the methods of the parts that this report has."""
    sentences = [f"Systems are ranked on {scope.rows}."]
    if any(each.main.test for each in findings):
        sentences.append(
            f"We drew {RESAMPLES:,} bootstrap resamples of each task's rows, the same for all "
            "systems. Rows that belong together were drawn together, and more than "
            f"{MOST_DRAWS:,} were dealt at random into that many bundles. Two systems differ if "
            "their difference, divided by its standard deviation over the resamples and "
            "corrected for continuity, passes a two-sided normal test at a family-wise level of "
            f"{SIGNIFICANCE_LEVEL}, by Holm's correction over all pairs. A cluster ends where "
            "every system above beats every system below. Intervals and tests cover the sampling "
            "of test rows, and not that of training seeds."
        )
    if any(len(each.weights) > 1 for each in findings):
        sentences.append(
            "Mean rank weights the tasks as the overall score does, and systems that tie share "
            "the mean of their ranks."
        )
    if any(system.live for each in findings for system in each.main.systems):
        sentences.append(
            "A system is flagged for fitting the live board if its loss on the held-out rows "
            "passes the median loss (of four systems or more, and else 0) by more than its "
            f"intervals allow, one-sided at {SIGNIFICANCE_LEVEL} with Bonferroni's correction."
        )
    if not scope.is_public and any(x.agreement for each in findings for x in each.tasks):
        sentences.append(
            "A label is suspect if most strong systems give the same other answer. Strong "
            f"systems make at most {ERROR_FACTOR} times the errors of the first three, and a copy "
            f"does not count. Two systems are similar if they differ in {FACTOR} times fewer "
            "errors than they do from other teams' systems of like skill, and chance does not "
            "explain it."
        )
    return " ".join(sentences)
