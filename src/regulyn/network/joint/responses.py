"""How each gene responds when one other gene is perturbed."""

from dataclasses import dataclass

import numpy as np

from regulyn.data import Floats, Ints, Mask
from regulyn.network.joint.robust import filled
from regulyn.network.joint.samples import KNOCKDOWN, KNOCKOUT, OVEREXPRESSION
from regulyn.network.joint.study import Study


@dataclass(frozen=True)
class Responses:
    """z-scores, signed so that positive suggests activation.

    Matrices have a row per measured gene and a column per perturbed gene, then a column of zeros
    that stands for all other genes. A gene's main perturbation is its knockout, or else its
    overexpression, or else its knockdown; `second` is the next of these.
    """

    column: Ints  # of each gene
    z: Floats  # (2 or 3, measured genes, columns): the main perturbation first
    shared: tuple[Floats, Floats]  # their product is what shared responses had added to `main`
    kinds: Ints  # (2 or 3, columns): the kind of each perturbation, or -1
    own: Floats  # (columns,): the z-score of the perturbed gene itself; 0 if not measured

    @property
    def main(self) -> Floats:
        return self.z[0]  # type: ignore[no-any-return]

    @property
    def second(self) -> Floats:
        return self.z[1]  # type: ignore[no-any-return]

    @property
    def perturbed(self) -> Mask:
        """For each gene, whether it has a column of its own."""
        return self.column < self.z.shape[2] - 1  # type: ignore[no-any-return]

    @property
    def direction(self) -> Floats:
        """Per column, the way in which the main perturbation moves its gene."""
        return np.where(self.kinds[0] == OVEREXPRESSION, 1, -1).astype(np.float32)


def measure_responses(study: Study) -> Responses:
    """Averages the steady states in which a single gene was perturbed in the same way."""
    samples, noise = study.samples, study.noise
    sample = samples.perturbed[:, 1]
    alone = (np.bincount(sample)[sample] == 1) & (sample < samples.first[1])
    by_gene: dict[int, dict[int, list[int]]] = {}
    for one_gene, one_sample, kind in samples.perturbed[alone].tolist():
        by_gene.setdefault(one_gene, {}).setdefault(kind, []).append(one_sample)

    n_columns = len(by_gene) + 1
    column = np.full(len(samples.names), n_columns - 1)
    column[list(by_gene)] = np.arange(len(by_gene))
    n_ranks = max([2, *map(len, by_gene.values())])
    kinds = np.full((n_ranks, n_columns), -1)
    z = np.zeros((n_ranks, n_columns, study.n_targets), np.float32)
    scores = np.zeros((len(study.shared[1]), n_columns), np.float32)
    own = np.zeros(n_columns, np.float32)
    steady = filled(np.ascontiguousarray(study.change[:, samples.labelled].T))
    steady /= noise.sd
    for place, (perturbed, experiments) in enumerate(by_gene.items()):
        present = [kind for kind in (KNOCKOUT, OVEREXPRESSION, KNOCKDOWN) if kind in experiments]
        for rank, kind in enumerate(present):
            rows = experiments[kind]
            weight = (1 if kind == OVEREXPRESSION else -1) / len(rows) ** 0.5
            kinds[rank, place] = kind
            z[rank, place] = weight * steady[rows].sum(axis=0)
            if rank == 0 and len(scores):
                scores[:, place] = weight * study.shared[1][:, rows].sum(axis=1)
            if rank == 0 and perturbed < study.n_targets:
                shift = samples.values[perturbed, rows] - noise.reference[perturbed]
                own[place] = weight * shift.sum() / noise.sd[perturbed]
    z = np.ascontiguousarray(z.clip(-1e4, 1e4, out=z).transpose(0, 2, 1))
    return Responses(column, z, (study.shared[0], scores), kinds, filled(own))
