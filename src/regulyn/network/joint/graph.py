"""What the network found so far says about each of its possible edges."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from regulyn.data import Floats, Ints
from regulyn.network.joint.marginal import Marginals
from regulyn.network.joint.merge import Named, probability, squash
from regulyn.network.joint.shortlist import Shortlist

_LIKELY = 0.03
"""Less probable edges are left out of paths."""
_FLOOR = -12.0


@dataclass(frozen=True)
class Graph:
    """Edge probabilities among all genes of the study."""

    source: Ints  # (targets, candidates): the shortlist's candidates as genes
    log_odds: Floats
    sign: Floats
    reverse: Ints  # the flat place of each pair's reverse in the shortlist, or -1
    likely: tuple[Floats, Ints, Ints]  # signed probabilities in CSR form, with targets as rows
    genes: Named  # features of each gene

    def pair_features(self, marginals: Marginals, shortlist: Shortlist, rows: slice) -> Named:
        source, log_odds, sign = self.source[rows], self.log_odds[rows], self.sign[rows]
        chance, reverse = probability(log_odds), self.reverse[rows]
        out_degree = np.expm1(self.genes["targets"])[source]
        features = {
            "log odds": log_odds,
            "probability": chance,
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
        for index, evidence in enumerate(shortlist.regression[:4]):
            features[f"reverse regression {index}"] = np.where(
                reverse >= 0, evidence.take(reverse), 0
            )
        return features | self._motifs(marginals, rows)

    def _motifs(self, marginals: Marginals, rows: slice) -> Named:
        n_genes = len(self.likely[2]) - 1
        signed = csr_array(self.likely, shape=(n_genes, n_genes))
        signed_out = signed.T.tocsr()
        into, out_of = abs(signed), abs(signed_out)
        source, sign = self.source[rows], self.sign[rows]
        chance = probability(self.log_odds[rows])
        chance = np.where(chance > _LIKELY, chance, 0)

        def at_pairs(product: csr_array) -> Floats:
            return np.take_along_axis(product.toarray(), source, axis=1)

        # Two targets are alike if they share a regulator, the more so if it has few targets.
        exclusive = 1 / (out_of.sum(axis=1) + 1)
        shares = csr_array(into[rows].multiply(exclusive))
        alike = shares @ out_of
        own = np.asarray(shares.multiply(into[rows]).sum(axis=1))[:, None]
        by_source = chance * exclusive[source] * np.asarray(out_of.power(2).sum(axis=1))[source]
        co_regulation = (
            at_pairs(alike @ into) - by_source - chance * (own - chance**2 * exclusive[source])
        )

        columns = marginals.responses.column[source]
        z = np.take_along_axis(marginals.responses.main[rows], columns, axis=1)
        features = {
            "through another gene": at_pairs(into[rows] @ into),
            "through another gene, signed": sign * at_pairs(signed[rows] @ signed),
            "common regulator": at_pairs(into[rows] @ out_of),
            "common regulator, signed": sign * at_pairs(signed[rows] @ signed_out),
            "common target": at_pairs(out_of[rows] @ into),
            "co-regulation": 3 * np.maximum(co_regulation, 0),
        }
        for name, edges in (
            ("regulators respond", signed[rows]),
            ("targets respond", signed_out[rows]),
        ):
            edges = edges[:, : marginals.study.n_targets]
            involved = np.unique(edges.indices)
            moved = marginals.responses.main[involved].clip(-8, 8)
            moved *= np.minimum(np.square(moved) / 9, 1)
            passed = np.take_along_axis(edges[:, involved] @ moved, columns, axis=1)
            features[name] = passed * np.sign(z) / 2
        return {name: squash(2 * values) for name, values in features.items()}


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
    for index, evidence in enumerate(shortlist.regression[:4]):
        genes[f"regression {index} as source"] = np.log1p(by_source(np.maximum(evidence, 0) ** 2))
        genes[f"regression {index} as target"] = by_target(evidence.max(axis=1))
    return Graph(
        source,
        log_odds,
        sign,
        np.where(keys[found] == wanted, found, -1),
        ((chance * sign)[likely], source[likely], ends),
        genes,
    )
