"""The first stage: evidence that is cheap enough to gather for every pair."""

from dataclasses import dataclass

import numpy as np

from regulyn.data import Floats
from regulyn.network.joint.context import OUTLIER, confounding, count_rivals, describe_experiment
from regulyn.network.joint.merge import Features, Named, squash, stack
from regulyn.network.joint.responses import Responses, measure_responses
from regulyn.network.joint.robust import centred, filled, row_rms, row_spread, unit_rows
from regulyn.network.joint.samples import KNOCKOUT, OVEREXPRESSION
from regulyn.network.joint.study import Study
from regulyn.network.joint.timing import Dynamics, own_dynamics

_CURVES = (0.0, 0.25)


@dataclass(frozen=True)
class Marginals:
    """Summaries from which the features of any block of targets follow."""

    study: Study
    responses: Responses
    dynamics: Dynamics
    surprise: Floats  # (genes, series points): what a gene's own past does not predict; unit rows
    drive: Floats  # (curves, genes, series points): what a regulator would add to that; unit rows
    profile: Floats  # (genes, unlabelled and series samples): centred changes; unit rows
    profile_rms: Floats  # of each gene's correlation with the others
    activity_norm: Floats  # (2, genes): of the centred labelled and unlabelled activity
    column_scale: Floats  # (4, columns of responses): see _column_scales
    source: Floats
    target: Floats
    confounding: float
    rivals: Floats

    def features(self, block: range) -> Features:
        rows, sources = slice(block.start, block.stop), self.study.sources
        pair = self._response_features(rows)
        pair |= self._correlation_features(rows, np.sign(pair["z"]))
        places = np.arange(len(sources))
        return Features(pair, self.source, self.target[rows], self.confounding, self.rivals, places)

    def _response_features(self, rows: slice) -> Named:
        study, responses = self.study, self.responses
        columns, sd = responses.column[study.sources], study.noise.sd[rows, None]
        all_z = responses.main[rows]
        z, second = all_z.take(columns, axis=1), responses.second[rows].take(columns, axis=1)
        size, sign = np.abs(z), np.sign(z)
        change = z * sd * responses.direction[columns]
        midway = study.noise.reference[rows, None] + change / 2
        spread, rms, largest, change_rms = self.column_scale[:, columns]
        target_rms = row_rms(all_z)[:, None] + 0.1
        raw = z + responses.shared[0][rows] @ responses.shared[1][:, columns]
        reverse = np.zeros_like(z)
        measured = study.sources[study.sources < study.n_targets]
        reverse[:, : len(measured)] = responses.main[measured, responses.column[rows, None]]
        return {
            "z": squash(z),
            "z size": squash(size),
            "z with shared responses": squash(raw * sign),
            "z at the new level": squash(
                np.abs(change) / np.sqrt(study.noise.variance_at(midway, rows))
            ),
            "share of the range": 3 * np.abs(change) / study.span[rows, None],
            "z against the target's": squash(size / target_rms),
            "z against the target's largest": size / (np.abs(all_z).max(axis=1, keepdims=True) + 1),
            "z against the source's spread": squash(size / spread),
            "z against the source's": squash(size / rms),
            "z against the source's largest": size / largest,
            "change against both": squash(size * np.sqrt(sd / target_rms / change_rms)),
            "change against the source's": squash(np.abs(change) / change_rms),
            "second z": squash(second * sign),
            "second z size": squash(np.abs(second)),
            "reverse z": squash(np.abs(reverse)),
        }

    def _correlation_features(self, rows: slice, sign: Floats) -> Named:
        study, sources = self.study, self.study.sources
        kinds = study.samples.labelled, study.samples.unlabelled
        chosen = slice(None) if len(sources) == len(study.activity) else sources  # spares copies
        scores = {}
        for name, kind, norm in zip(
            ("labelled", "unlabelled"), kinds, self.activity_norm, strict=True
        ):
            change = unit_rows(centred(filled(study.change[rows, kind])))
            correlation = change @ study.activity[chosen, kind].T / norm[chosen]
            scores[name] = correlation * np.float32(change.shape[1] ** 0.5)
        root = np.float32(self.surprise.shape[1] ** 0.5)
        for name, drive in zip(("series", "saturating series"), self.drive, strict=True):
            scores[name] = root * (self.surprise[rows] @ drive[chosen].T)
        reverse = root * (self.drive[0, rows] @ self.surprise[chosen].T)

        features: Named = {"reverse series": squash(np.abs(reverse))}
        for name, score in scores.items():
            size = np.abs(score)
            features[name] = squash(size)
            features[f"{name} with z"] = np.copysign(features[name], score) * sign
            if name in ("unlabelled", "series"):
                features[f"{name} against the target's"] = size / (row_rms(score)[:, None] + 0.1)
        together = self.profile[rows] @ self.profile[chosen].T
        itself = np.arange(rows.start, rows.stop)[:, None] == sources
        size = np.where(itself, 0, np.abs(together))
        features |= {
            "co-expression": 3 * size,
            "co-expression, signed": 3 * np.copysign(size, together),
            "co-expression against the target's": size / (row_rms(size)[:, None] + 0.02),
            "co-expression against the source's": size / (self.profile_rms[sources] + 0.02),
            "co-expression behind the best": 3 * (size.max(axis=1, keepdims=True) - size),
        }
        features["trend"] = squash(np.sum(list(scores.values()), axis=0))
        return features


def summarise(study: Study) -> Marginals:
    responses, series = measure_responses(study), study.only_series()
    dynamics = own_dynamics(series)
    kinds = study.samples.labelled, study.samples.unlabelled
    norms = [np.linalg.norm(centred(study.activity[:, kind]), axis=1) + 1e-3 for kind in kinds]
    column_scale = _column_scales(study, responses)
    profile = np.zeros_like(study.activity[:, study.samples.first[1] :])
    profile[: study.n_targets] = unit_rows(
        centred(filled(study.change[:, study.samples.first[1] :]))
    )
    some = profile[: study.n_targets : -(-study.n_targets // 256)]
    correlations = profile @ some.T
    profile_rms = row_rms(np.where(correlations > 0.9999, 0, correlations))
    genes = _gene_features(study, responses, column_scale) | {"co-expression": 3 * profile_rms}
    surprise, drive = _series_errors(series, dynamics)
    context = describe_experiment(study, responses, dynamics, column_scale[0], surprise)
    target = stack({name: values[: study.n_targets] for name, values in genes.items()} | context, 1)
    return Marginals(
        study,
        responses,
        dynamics,
        surprise,
        drive,
        profile,
        profile_rms,
        np.array(norms),
        column_scale,
        stack(genes, 1)[study.sources],
        target,
        confounding(context),
        count_rivals(study, responses),
    )


def _series_errors(study: Study, dynamics: Dynamics) -> tuple[Floats, Floats]:
    """`study` holds the series alone."""
    n_genes, n_points = study.activity.shape
    surprise = np.zeros((n_genes, n_points), np.float32)
    if not study.samples.interval.any():
        return surprise, np.zeros((len(_CURVES), n_genes, n_points), np.float32)
    one = np.zeros((study.n_targets, 1), np.float32)
    errors = study.problem(slice(None), one.astype(np.int32), one).prediction_errors(
        dynamics, [0], None
    )
    surprise[: study.n_targets] = _without(errors[..., -1], errors[..., -3])

    everyone = np.arange(n_genes)[None]
    fullest = int(np.isnan(study.change).sum(axis=1).argmin())
    problem = study.problem(slice(fullest, fullest + 1), everyone, np.zeros(everyone.shape))
    curves = problem.prediction_errors(dynamics, _CURVES, None)[0].T
    drive = _without(curves[:-3], curves[-3]).reshape(len(_CURVES), n_genes, n_points)
    return unit_rows(surprise), np.ascontiguousarray(
        drive / (np.linalg.norm(drive, axis=-1, keepdims=True) + 0.01)
    )


def _without(rows: Floats, constant: Floats) -> Floats:
    unit = unit_rows(constant)
    rest: Floats = rows - (rows * unit).sum(axis=-1, keepdims=True) * unit
    return rest


def _column_scales(study: Study, responses: Responses) -> Floats:
    """Per perturbed gene: spread, r.m.s. and largest of its z-scores, and its changes' r.m.s."""
    z = np.ascontiguousarray(responses.main.T)
    change_rms = row_rms(z * study.noise.sd) + 0.1 * np.median(study.noise.sd)
    return np.array([row_spread(z) + 0.1, row_rms(z) + 0.1, np.abs(z).max(axis=1) + 1, change_rms])


def _gene_features(study: Study, responses: Responses, column_scale: Floats) -> Named:
    samples, noise, z = study.samples, study.noise, responses.main
    outlier = np.abs(z) > OUTLIER
    n_outliers = outlier.sum(axis=0)
    as_perturbed = {
        "knocked out": responses.kinds[0] == KNOCKOUT,
        "overexpressed": responses.kinds[0] == OVEREXPRESSION,
        "perturbed": responses.kinds[0] >= 0,
        "perturbed twice": responses.kinds[1] >= 0,
        "own z": squash(responses.own),
        "spread caused": np.log(column_scale[0]),
        "response caused": np.log(column_scale[1]),
        "largest response caused": np.log(column_scale[2]),
        "outliers caused": np.log1p(n_outliers),
        "share of outliers caused": np.sqrt(n_outliers / len(z)),
        "activating": (outlier & (z > 0)).sum(axis=0) * 2 / (n_outliers + 1)
        - n_outliers / (n_outliers + 1),
        "shared responses caused": squash(row_rms(responses.shared[1].T)),
    }
    level = noise.reference if samples.linear else np.zeros_like(noise.reference)
    typical_sd = np.median(noise.sd)
    as_measured: Named = {
        "measured": np.ones(len(z)),
        "level in s.d.": squash(level / noise.sd),
        "level in range": level / study.span,
        "range in s.d.": np.log(study.span / noise.sd),
        "range against others": np.log(study.span / np.median(study.span)),
        "noise against others": np.log(noise.sd / typical_sd),
        "response shown": squash(row_rms(z)),
        "largest response shown": squash(np.abs(z).max(axis=1)),
        "outliers shown": np.log1p(outlier.sum(axis=1)),
    }
    for name, kind in (("unlabelled", samples.unlabelled), ("series", samples.series)):
        change = filled(study.change[:, kind])
        as_measured[f"{name} variation"] = squash(row_rms(change) / noise.sd)
        as_measured[f"{name} skew"] = squash(
            np.einsum("ij,ij,ij->i", *[unit_rows(centred(change))] * 3) * change.shape[1] ** 0.5
        )
    padding = (0, len(samples.names) - len(z))
    return {name: values[responses.column] for name, values in as_perturbed.items()} | {
        name: np.pad(values, padding) for name, values in as_measured.items()
    }
