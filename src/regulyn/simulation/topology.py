"""Random modular networks with hubs, feed-forward loops and feedback."""

import numpy as np

from regulyn.simulation.settings import Settings

_HOME_PREFERENCE = 4.0
"""Odds that a regulator comes from the target's own module, were all modules equally popular."""


def regulator_count(settings: Settings) -> int:
    """Genes 0 to this count may regulate; an earlier one stands higher in the hierarchy."""
    return max(1, round(settings.regulator_share * settings.genes))


def draw_regulators(settings: Settings, rng: np.random.Generator) -> list[list[int]]:
    """Each gene's regulators."""
    n_regulators = regulator_count(settings)
    parents: list[list[int]] = [[] for _ in range(settings.genes)]
    children: list[list[int]] = [[] for _ in range(n_regulators)]
    n_modules = max(1, round(settings.genes / settings.module_size))
    module = rng.integers(n_modules, size=settings.genes)
    popularity = np.exp(settings.hub_spread * rng.normal(size=n_regulators).clip(max=2.5))
    unregulated = rng.random(n_regulators) < rng.uniform(0.1, 0.7)
    further = max(settings.in_degree - 1, 0) * rng.gamma(3, 1 / 3, settings.genes)

    def link(source: int, target: int) -> None:
        if source != target and source not in parents[target]:
            parents[target].append(source)
            children[source].append(target)

    def pick(genes: list[int]) -> int:
        return genes[rng.integers(len(genes))]

    for target in range(settings.genes):
        if (target < n_regulators and unregulated[target]) or rng.random() > settings.in_degree:
            continue
        at_home = module[:n_regulators] == module[target]
        odds = popularity * np.where(at_home, max(_HOME_PREFERENCE * (n_modules - 1), 1), 1)
        odds[target:] *= settings.feedback
        cumulative = odds.cumsum()
        if cumulative[-1] == 0:
            continue
        wanted = 1 + rng.poisson(further[target])
        for _ in range(3 * wanted):
            if len(parents[target]) == wanted:
                break
            related: list[int] = []
            if parents[target]:
                chosen, rule = pick(parents[target]), rng.random()
                if rule < settings.feed_forward:
                    related = parents[chosen]
                elif rule < settings.feed_forward + settings.co_regulation:
                    related = parents[pick(children[chosen])]
            drawn = int(cumulative.searchsorted(rng.random() * cumulative[-1]))
            link(pick(related) if related else drawn, target)

    for source in range(n_regulators):
        if not children[source] and settings.in_degree >= 1 and source + 1 < settings.genes:
            link(source, int(rng.integers(source + 1, settings.genes)))
    return parents
