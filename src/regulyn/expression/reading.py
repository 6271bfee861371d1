"""Turns the user's files into a study, the samples to predict, and the labels of both."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from regulyn.data import Floats, Ints, Mask
from regulyn.errors import InputError
from regulyn.expression.components import centre, fill_missing
from regulyn.expression.design import describe_samples, order_samples
from regulyn.expression.names import GeneNames, match, symbols_of
from regulyn.expression.scale import Scale
from regulyn.expression.sources import SourceReader, as_list, source_names
from regulyn.expression.study import Samples, Source, Study, averaging, with_values
from regulyn.io import Matrix, read_gene_names, read_matrix, read_samples
from regulyn.io.names import NameIndex, without_punctuation
from regulyn.io.table import as_label
from regulyn.io.wording import counted, examples

FEWEST_SAMPLES = 4
LARGEST_VALUE = 1e60
"""Fourth powers of sums of values must not overflow."""


@dataclass(frozen=True)
class Request:
    """A study with what is to be predicted from it.

    Attributes:
        new: The predictors in the samples to predict.
        genes: For each predictor, a code that the probes of one gene share.
        predictors: Their names.
        symbols: Their genes' names, where the matrix gives them.
        targets, training, samples: The names of the targets, the training samples and the samples
            to predict, indexed by their places in the user's matrix.
    """

    study: Study
    new: Samples
    scale: Scale
    genes: Ints
    predictors: list[str]
    symbols: list[str]
    targets: pd.Series
    training: pd.Series
    samples: pd.Series

    def with_probes_averaged(self) -> "Request":
        """One predictor per gene. A gene with several probes goes by its symbol."""
        mean, study = averaging(self.genes), self.study
        _, first, probes = np.unique(self.genes, return_index=True, return_counts=True)
        names = [
            self.symbols[row] if count > 1 and self.symbols[row] else self.predictors[row]
            for row, count in zip(first, probes, strict=True)
        ]
        training, new = (
            with_values(part, (mean @ part.values.T).T) for part in (study.training, self.new)
        )
        sources = tuple(replace(old, predictors=mean @ old.predictors) for old in study.sources)
        study = Study(training, study.targets, sources)
        genes = np.arange(len(names))
        return replace(self, study=study, new=new, genes=genes, predictors=names, symbols=names)


def read_request(
    expression: Any,
    samples: Any,
    external: Any,
    prior: Any,
    gene_names: Any,
    targets: Any,
    predict_samples: Any,
    seed: int,
    notes: list[str],
) -> Request:
    """Takes the arguments of `predict`."""
    wanted_genes, wanted_samples = (
        [*map(as_label, as_list(names))] for names in (targets, predict_samples)
    )
    matrix = read_matrix(expression)
    sheet = None if samples is None else read_samples(samples)
    matrix = _with_genes_in_rows(matrix, sheet, wanted_samples)
    labels, symbols = list(matrix.values.index), symbols_of(matrix)
    names = GeneNames(map(read_gene_names, as_list(gene_names)))

    design = describe_samples(matrix, sheet, notes)
    is_target = _chosen_rows(matrix, wanted_genes, names, symbols)
    training, new = _part_samples(matrix, design, wanted_samples, notes)
    training, new = order_samples(training, seed), order_samples(new, seed)

    rows = _content_order(labels, matrix.values.to_numpy()[:, training.index])
    values = matrix.values.to_numpy()[rows].T
    is_target, labels, symbols = (
        is_target[rows],
        *([part[row] for row in rows] for part in (labels, symbols)),
    )
    known, unseen = values[training.index], np.where(is_target, np.nan, values[new.index])
    is_predictor = _usable(matrix.name, labels, known, unseen, is_target, new["sample"], notes)
    scale = Scale.of(known)
    if scale.offset:
        notes.append(
            "The values look like counts or intensities, so the models work on their logarithms. "
            "Predictions and errors are on the scale of the input."
        )
    known, unseen = scale.apply(known), scale.apply(unseen)

    reader = SourceReader(
        names, names.spellings(labels, symbols), centre(known)[0].std(axis=0), notes
    )
    sources = _read_sources(
        reader, as_list(external), as_list(prior), is_predictor, is_target, notes
    )
    predictors = known[:, is_predictor]
    kept = np.flatnonzero(is_predictor)
    target_names = pd.Series(labels, rows, dtype=object, name=matrix.values.index.name)[is_target]
    return Request(
        Study(_samples(training, predictors, predictors), known[:, is_target], sources),
        _samples(new, unseen[:, is_predictor], predictors),
        scale,
        np.unique(np.array(names.genes_of(labels, symbols), object)[kept], return_inverse=True)[1],
        [labels[row] for row in kept],
        [symbols[row] for row in kept],
        target_names,
        training["sample"],
        new["sample"],
    )


def _with_genes_in_rows(
    matrix: Matrix, sheet: pd.DataFrame | None, samples: Sequence[str]
) -> Matrix:
    """Genes are the rows, unless the rows' labels are the names of samples."""
    frame = matrix.values
    named = [*samples, *([] if sheet is None else sheet["sample"])]

    def likeness(labels: "pd.Index[Any]") -> int:
        if named:
            return NameIndex(labels, key=without_punctuation).count(named)
        return sum("t=" in label for label in labels)

    is_headed = not named and "sample" in str(frame.index.name).casefold()
    if not is_headed and likeness(frame.index) <= likeness(frame.columns):
        return matrix
    values = frame.T.rename_axis(index="gene")
    return Matrix(values, pd.DataFrame(index=values.index), matrix.to_predict.T, matrix.name)


def _chosen_rows(matrix: Matrix, wanted: list[str], names: GeneNames, symbols: list[str]) -> Mask:
    """The rows with a PREDICT cell, and those that were named."""
    chosen = np.asarray(matrix.to_predict.any(axis=1))
    if wanted:
        labels = matrix.values.index
        found, rows = match(names.spellings(wanted), names.spellings(labels, symbols))
        if absent := [wanted[place] for place in np.setdiff1d(np.arange(len(wanted)), found)]:
            raise InputError(
                f"{matrix.name}: the targets {examples(absent)} are not among its genes "
                f"({examples(labels)}). Check their names."
            )
        chosen[rows] = True
    if not chosen.any():
        raise InputError(
            f"{matrix.name}: there is nothing to predict. Write PREDICT in the cells to predict, "
            "or name the targets and the samples to predict them in."
        )
    return chosen


def _part_samples(
    matrix: Matrix, design: pd.DataFrame, wanted: list[str], notes: list[str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The training samples, and those to predict. A series' name stands for all its samples."""
    is_new = pd.Series(matrix.to_predict.any(axis=0))[design.index]
    samples, series = (
        NameIndex(design[key], key=without_punctuation) for key in ("sample", "series")
    )
    for name in wanted:
        named = design["sample"] == samples.get(name)
        if not named.any() and name:
            named = design["series"] == series.get(name)
        if not named.any():
            raise InputError(
                f"{matrix.name}: {name!r} is not among its samples ({examples(design['sample'])})."
            )
        is_new |= named
    if not is_new.any():
        raise InputError(f"{matrix.name}: name the samples in which to predict the targets too.")
    trains = ~is_new & matrix.values.notna().any().to_numpy()[design.index]
    same_series = trains & design["series"].isin(set(design["series"][is_new]) - {""})
    if 0 < 2 * same_series.sum() <= trains.sum():
        trains &= ~same_series
        notes.append(
            "Kept out of the fits, since their series is being predicted: "
            f"{examples(design['sample'][same_series])}."
        )
    if trains.sum() < FEWEST_SAMPLES:
        raise InputError(
            f"{matrix.name}: {counted(trains.sum(), 'sample')} to learn from, where at least "
            f"{FEWEST_SAMPLES} are needed. A sample with a cell to predict is never learnt from."
        )
    return design[trains], design[is_new]


def _content_order(labels: list[str], values: Floats) -> Ints:
    """By name; a checksum of the values orders rows with one name."""
    checksums = [zlib.crc32(row) for row in np.nan_to_num(values + 0.0, nan=np.inf).copy("C")]
    return np.array(sorted(range(len(labels)), key=lambda row: (labels[row], checksums[row])))


def _usable(
    file: str,
    labels: list[str],
    known: Floats,
    unseen: Floats,
    is_target: Mask,
    samples: pd.Series,
    notes: list[str],
) -> Mask:
    """The genes that can serve as predictors, after checking that there is enough to go on."""
    if any((np.abs(part) > LARGEST_VALUE).any() for part in (known, unseen)):
        raise InputError(f"{file}: it holds values beyond {LARGEST_VALUE:g}. Rescale them.")
    counts = (~np.isnan(known)).sum(axis=0)
    if len(thin := np.flatnonzero(is_target & (counts < FEWEST_SAMPLES))):
        raise InputError(
            f"{file}: the targets {examples(labels[row] for row in thin)} have values in fewer "
            f"than {FEWEST_SAMPLES} training samples, which is too few to learn from."
        )
    usable = ~is_target & (2 * counts >= len(known)) & centre(known)[0].any(axis=0)
    seen = ~np.isnan(unseen) & usable
    if not usable.any():
        raise InputError(f"{file}: besides the targets, no gene is measured and varies.")
    if not seen.any(axis=1).all():
        raise InputError(
            f"{file}: no other gene is measured in {examples(samples[~seen.any(axis=1)])}, so "
            "there is nothing to predict from."
        )
    usable &= seen.any(axis=0)
    if unused := int((~usable & ~is_target).sum()):
        notes.append(f"Left out {counted(unused, 'row')} of constant or mostly missing values.")
    if gaps := int(np.isnan(known[:, usable]).sum() + np.isnan(unseen[:, usable]).sum()):
        notes.append(f"Estimated {counted(gaps, 'missing value')} of predictors from other genes.")
    return np.asarray(usable)


def _read_sources(
    reader: SourceReader,
    external: list[Any],
    priors: list[Any],
    is_predictor: Mask,
    is_target: Mask,
    notes: list[str],
) -> tuple[Source, ...]:
    kinds = ["external"] * len(external) + ["prior"] * len(priors)
    given, sources = [*external, *priors], []
    for source, kind, name in zip(given, kinds, source_names(given, kinds), strict=True):
        table = reader.prior(source, name) if kind == "prior" else reader.external(source, name)
        sources.append(Source(name, kind == "prior", table[is_predictor], table[is_target]))
        if lacking := int((~table[is_target].any(axis=1)).sum()):
            notes.append(f"{name}: it says nothing about {counted(lacking, 'target')}.")
    return tuple(sources)


def _samples(design: pd.DataFrame, values: Floats, training: Floats) -> Samples:
    filled = np.ascontiguousarray(fill_missing(values, training))
    return Samples(filled, design["code"].to_numpy(), design["time"].to_numpy(dtype=float))
