"""How often the 95% intervals hold the truth, on simulated panels.

Usage: python -m tests.benchmarks.studies_coverage
"""

from dataclasses import replace

from annotations.core.tables import Table
from tests.simulated_panels import DESIGNS, SimulatedPanel, correlation_coverage, interval_coverage

ROUNDS = 4_000
SEED = 1  # not the one of the tests
NOISE_ALONE = SimulatedPanel(10, 20, of_raters=0, of_tastes=0, of_paintings=0, of_titles=0)
PANELS = DESIGNS | {
    "no effect: the sources are equal": SimulatedPanel(32, 50, levels=(3, 3)),
    "the fewest: 3 raters, 3 paintings": SimulatedPanel(3, 3),
    "neither raters nor paintings differ": NOISE_ALONE,
    "the same, 4 raters, 6 paintings": replace(NOISE_ALONE, raters=4, paintings=6),
}
METRICS = {
    "10 points, a normal metric": {"titles": 10, "strength": 0.5, "zeros": 0},
    "50 titles, a normal metric": {"titles": 50, "strength": 0.5, "zeros": 0},
    "50 titles, 70% score 0, unrelated": {"titles": 50, "strength": 0, "zeros": 0.7},
    "50 titles, 70% score 0": {"titles": 50, "strength": 0.5, "zeros": 0.7},
    "50 titles, 50% score 0, closely related": {"titles": 50, "strength": 0.8, "zeros": 0.5},
}

if __name__ == "__main__":
    rows = [[name, *100 * interval_coverage(panel, ROUNDS, SEED)] for name, panel in PANELS.items()]
    print(Table(f"Coverage in % of {ROUNDS:,} simulated studies", ["Panel", "Mean", "Difference"], rows).as_text())
    rows = [[name, *100 * correlation_coverage(ROUNDS, seed=SEED, raters=8, **how)] for name, how in METRICS.items()]
    print(Table("", ["Metric", "Pearson", "Spearman", "Kendall"], rows).as_text())
