// The solver's view of the data. Rows are the training samples times the roots of their weights,
// which sum to 1, and columns are centred if there is an intercept. The loss is then |y - X b|^2
// / 2.
#pragma once

#include <cmath>
#include <limits>
#include <memory>
#include <stdexcept>
#include <utility>

#include "enet/problem.hpp"

namespace regulyn::enet {

// The rows that have weight.
struct Sample {
    Indices rows;
    Vector roots;        // square roots of the weights over their total
    double total;        // of the weights
    Index heaviest = 0;  // a row of the data

    explicit Sample(const Vector& weights) : rows(nonzero_rows(weights)), total(weights.sum()) {
        if (rows.empty()) throw std::invalid_argument("A fold has no sample with a weight.");
        roots.resize(size());
        for (Index i = 0; i < size(); ++i) roots[i] = std::sqrt(weights[rows[i]] / total);
        weights.maxCoeff(&heaviest);
    }

    Index size() const { return length(rows); }
};

// The columns of the working set, each in a slot. Column = stored part - offset * roots, which lets
// sparse columns be centred and stay sparse.
class Columns {
  public:
    virtual ~Columns() = default;
    virtual void hold(const Indices& features) = 0;
    virtual double dot(Index slot, const double* vector) const = 0;
    virtual void add(Index slot, double scale, double* vector) const = 0;
    virtual double offset(Index slot) const = 0;

    // out -= X coefs, with whole columns.
    virtual void subtract(Eigen::Ref<Matrix> out, const Eigen::Ref<const Matrix>& coefs) const = 0;

    // Samples x slots, or null if the columns are sparse.
    virtual const Matrix* dense() const = 0;
};

// x_j'r / (scale_j |y|) for every feature j and a few residuals r. Single precision is enough to
// show that most features are far from entering.
struct Screen {
    FloatMatrix values;  // features x residuals
    Vector errors;       // per residual: a bound on the rounding error of its values
};

class Design {
  public:
    virtual ~Design() = default;
    virtual std::unique_ptr<Columns> columns() const = 0;
    virtual bool is_dense() const = 0;

    // The time of an inner product with a column, in elements of a dense one.
    virtual double column_cost() const = 0;

    // X'X, or null if it is not kept.
    virtual const Matrix* gram() const { return nullptr; }

    // Screens the residuals y - X coefs, where `coefs` has a row for each of `features`.
    virtual void screen(Index target, const Indices& features, const Matrix& coefs,
                        Columns& columns, Screen& out) const = 0;

    // (X - means) coefs on other rows of the data, without weights.
    virtual Matrix predict(const Indices& rows, const Path& path) const = 0;

    const Data& data;
    const Sample sample;
    Matrix targets;  // samples, padded with zeros, x targets
    Vector target_means, target_norms;
    Vector means, squares;  // per feature; squares are |x_j|^2
    Vector scales;          // per feature; at least |x_j|, and positive
    Matrix correlations;    // X'y; it may have spare rows and columns

  protected:
    static constexpr double kFloatError = std::numeric_limits<float>::epsilon() / 2;

    Design(const Data& source, const Vector& weights) : data(source), sample(weights) {
        const Index n = sample.size(), n_targets = data.targets.cols();
        targets.setZero(padded(n), n_targets);
        target_means.setZero(n_targets);
        for (Index t = 0; t < n_targets; ++t) {
            // Measuring from one of its values leaves a constant exactly zero.
            const double origin = data.intercept ? data.targets(sample.heaviest, t) : 0;
            auto y = targets.col(t).head(n);
            for (Index i = 0; i < n; ++i)
                y[i] = sample.roots[i] * (data.targets(sample.rows[i], t) - origin);
            if (!data.intercept) continue;
            const double shift = y.dot(sample.roots);
            y -= shift * sample.roots;
            target_means[t] = origin + shift;
        }
        target_norms = targets.colwise().norm();
    }

    // (y - X coefs) / |y|
    Matrix unit_residuals(Index target, const Indices& features, const Matrix& coefs,
                          Columns& columns) const {
        Matrix residuals = targets.col(target).replicate(1, coefs.cols());
        columns.hold(features);
        columns.subtract(residuals, coefs);
        return residuals * (1 / target_norms[target]);
    }

    static double scale_of(double square) { return square > 0 ? std::sqrt(square) : 1; }
};

// Records that `held` now equals `features`, and returns the slots that had to change.
inline Indices changed_slots(Indices& held, const Indices& features) {
    held.resize(features.size(), -1);
    Indices slots;
    for (Index slot = 0; slot < length(features); ++slot)
        if (std::exchange(held[slot], features[slot]) != features[slot]) slots.push_back(slot);
    return slots;
}

}  // namespace regulyn::enet
