"""What the network found so far says about each of its possible edges."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from regulyn.data import Floats, Ints
from regulyn.network.joint.marginal import Marginals
from regulyn.network.joint.merge import Named, dilution, probability, squash
from regulyn.network.joint.shortlist import Shortlist

_LIKELY = 0.03
"""Less probable edges are left out of paths."""
_FLOOR = -12.0


@dataclass(frozen=True)
class Graph:
    """Edge probabilities among all genes of the study."""

    sources: Ints
    source: Ints  # (targets, candidates): the shortlist's candidates as genes
    log_odds: Floats
    sign: Floats
    reverse: Ints  # the flat place of each pair's reverse in the shortlist, or -1
    likely: tuple[Floats, Ints, Ints]  # signed probabilities in CSR form, with targets as rows
    genes: Named  # features of each gene

    def pair_features(self, marginals: Marginals, shortlist: Shortlist, rows: slice) -> Named:
        source, sign, reverse = self.source[rows], self.sign[rows], self.reverse[rows]
        # The prior shapes the network around a pair. Its word on the pair itself is added last.
        chance = probability(self.log_odds[rows])
        log_odds = shortlist.log_odds[rows].clip(_FLOOR, -_FLOOR)
        out_degree = np.expm1(self.genes["targets"])[source]
        features = {
            "log odds": log_odds - dilution(marginals.rivals[shortlist.candidates[rows]]),
            "probability": probability(log_odds),
            "behind the best": log_odds.max(axis=1, keepdims=True) - log_odds,
            "other targets": np.log(np.maximum(out_degree - chance, 0) + 0.03),
            "other regulators": np.log(
                np.maximum(chance.sum(axis=1, keepdims=True) - chance, 0) + 0.03
            ),
            "source's usual sign": sign
            * (self.genes["signed targets"][source] - sign * chance)
            / (out_degree + 1),
            "reverse listed": reverse >= 0,
            "reverse log odds": np.where(reverse >= 0, self.log_odds.take(reverse), _FLOOR),
        }
        for name, evidence in shortlist.evidence.items():
            features[f"reverse {name}"] = np.where(reverse >= 0, evidence.take(reverse), 0)
        return features | self._motifs(marginals, shortlist.candidates[rows], rows)

    @cached_property
    def _paths(self) -> "_Paths":
        n_genes = len(self.likely[2]) - 1
        return _Paths(csr_array(self.likely, shape=(n_genes, n_genes)), self.sources)

    def _motifs(self, marginals: Marginals, candidates: Ints, rows: slice) -> Named:
        paths, source, sign = self._paths, self.source[rows], self.sign[rows]
        signed = paths.signed[rows]
        into, chance = abs(signed), probability(self.log_odds[rows])
        chance = np.where(chance > _LIKELY, chance, 0)

        def at_pairs(product: csr_array) -> Floats:
            return np.take_along_axis(product.toarray(), candidates, axis=1)

        # Two targets are alike if they share a regulator, the more so if it has few targets.
        # The terms in which the pair vouches for itself are taken off.
        shares = csr_array(into.multiply(paths.exclusive))
        own = np.asarray(shares.multiply(into).sum(axis=1))[:, None]
        itself = own + paths.exclusive[source] * (paths.squared[source] - chance**2)
        features = {
            "through another gene": at_pairs(into @ paths.from_sources[0]),
            "through another gene, signed": sign * at_pairs(signed @ paths.from_sources[1]),
            "common regulator": at_pairs(into @ paths.to_sources[0]),
            "common regulator, signed": sign * at_pairs(signed @ paths.to_sources[1]),
            "common target": at_pairs(paths.partners[rows]),
            "co-regulation": 3 * np.maximum(at_pairs(shares @ paths.partners) - chance * itself, 0),
        }

        responses = marginals.responses
        columns = responses.column[source]
        z = np.take_along_axis(responses.main[rows], columns, axis=1)
        for name, edges in (("regulators respond", signed), ("targets respond", paths.out[rows])):
            edges = edges[:, : marginals.study.n_targets]
            owner = np.repeat(np.arange(len(source)), np.diff(edges.indptr))
            moved = responses.main[edges.indices[:, None], columns[owner]].clip(-8, 8)
            moved *= np.minimum(np.square(moved) / 9, 1)
            summing = (edges.data, np.arange(len(owner)), edges.indptr)
            passed = csr_array(summing, shape=(len(source), len(owner))) @ moved
            features[name] = passed * np.sign(z) / 2
        return {name: squash(2 * values) for name, values in features.items()}


class _Paths:
    """The likely edges. Their products end at sources, so none grows to genes squared."""

    def __init__(self, signed: csr_array, sources: Ints) -> None:
        self.signed, self.out = signed, signed.T.tocsr()
        self.from_sources, self.to_sources = (
            (abs(edges), edges) for edges in (signed[:, sources], self.out[:, sources])
        )
        out = abs(self.out)
        self.partners = out @ self.from_sources[0]
        self.exclusive, self.squared = 1 / (out.sum(axis=1) + 1), out.power(2).sum(axis=1)


def build_graph(marginals: Marginals, shortlist: Shortlist, prior_weight: float) -> Graph:
    study = marginals.study
    n_genes, n_targets = len(study.activity), study.n_targets
    source = study.sources[shortlist.candidates]
    log_odds = shortlist.belief(prior_weight).clip(_FLOOR, -_FLOOR)
    chance, sign = probability(log_odds), np.sign(shortlist.coefficient)
    target = np.arange(n_targets)[:, None]

    keys = (target * n_genes + source).ravel()
    order = keys.argsort()
    wanted = source * n_genes + target
    found = order[np.searchsorted(keys[order], wanted).clip(max=len(keys) - 1)]
    likely = chance > _LIKELY
    ends = np.pad(likely.sum(axis=1), (1, n_genes - n_targets)).cumsum()

    def by_source(values: Floats) -> Floats:
        return np.bincount(source.ravel(), values.ravel(), n_genes).astype(np.float32)

    def by_target(values: Floats) -> Floats:
        return np.pad(values, (0, n_genes - n_targets))

    out_degree = by_source(chance)
    genes = {
        "targets": np.log1p(out_degree),
        "sure targets": np.log(by_source(chance**3) + 0.01),
        "signed targets": by_source(chance * sign),
        "share of all edges": np.sqrt(out_degree / (out_degree.sum() + 1)),
        "regulators": by_target(np.log(chance.sum(axis=1) + 0.03)),
        "best regulator": by_target(chance.max(axis=1)),
        "regulators' targets": by_target(np.log1p((chance * out_degree[source]).sum(axis=1))),
        "edges per target": np.full(n_genes, np.log(chance.sum() / n_targets + 0.001)),
        "sure edges per target": np.full(n_genes, np.log((chance**3).sum() / n_targets + 0.001)),
    }
    for name, evidence in shortlist.evidence.items():
        genes[f"{name} as source"] = np.log1p(by_source(np.maximum(evidence, 0) ** 2))
        genes[f"{name} as target"] = by_target(evidence.max(axis=1))
    return Graph(
        study.sources,
        source,
        log_odds,
        sign,
        np.where(keys[found] == wanted, found, -1),
        ((chance * sign)[likely], source[likely], ends),
        genes,
    )
