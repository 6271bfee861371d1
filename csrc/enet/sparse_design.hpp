// Sparse data: a weighted copy of the training rows, still in compressed columns.
#pragma once

#include "enet/design.hpp"

namespace regulyn::enet {

class SparseDesign : public Design {
  public:
    SparseDesign(const Data& source, const Vector& weights, Job& job)
        : Design(source, weights), x_(std::get<SparseInput>(source.x)) {
        const Index p = data.n_features;
        const Indices position = positions(sample.rows);
        means.setZero(p);
        offsets_.setZero(p);
        squares.resize(p);
        correlations.resize(p, targets.cols());
        rows_.reserve(x_.starts[p]);
        values_.reserve(x_.starts[p]);
        for (Index j = 0; j < p; ++j) {
            if (j % 256 == 0) job.check();
            append_column(j, position);
            for (Index t = 0; t < targets.cols(); ++t) correlations(j, t) = dot(j, &targets(0, t));
        }
        scales = squares.unaryExpr(&scale_of);
    }

    std::unique_ptr<Columns> columns() const override {
        return std::make_unique<SparseColumns>(*this);
    }
    bool is_dense() const override { return false; }
    double column_cost() const override { return 30 + 3.0 * length(values_) / data.n_features; }

    void screen(Index target, const Indices& features, const Matrix& coefs, Columns& columns,
                Screen& out) const override {
        const Matrix residuals = unit_residuals(target, features, coefs, columns);
        out.values.resize(data.n_features, coefs.cols());
        if (coefs.cols() == 1)
            for (Index j = 0; j < data.n_features; ++j)
                out.values(j, 0) = float(dot(j, residuals.data()) / scales[j]);
        else
            for (Index first = 0; first < coefs.cols(); first += kTogether)
                screen_together(residuals, first, out.values);
        out.errors = kFloatError * residuals.colwise().norm();
    }

    Matrix predict(const Indices& rows, const Path& path) const override {
        const Indices position = positions(rows);
        const Matrix coefs = path.coefs.transpose();
        Matrix fitted = Matrix::Zero(coefs.rows(), length(rows));
        Vector at_means = Vector::Zero(coefs.rows());
        for (Index k = 0; k < coefs.cols(); ++k) {
            const Index j = path.features[k];
            at_means += means[j] * coefs.col(k);
            for (auto entry = x_.starts[j]; entry < x_.starts[j + 1]; ++entry)
                if (const Index i = position[x_.rows[entry]]; i >= 0)
                    fitted.col(i) += x_.values[entry] * coefs.col(k);
        }
        return (fitted.colwise() - at_means).transpose();
    }

  private:
    class SparseColumns : public Columns {
      public:
        explicit SparseColumns(const SparseDesign& design) : design_(design) {}
        void hold(const Indices& features) override { held_ = features; }
        double dot(Index slot, const double* vector) const override {
            return design_.dot(held_[slot], vector);
        }
        void add(Index slot, double scale, double* vector) const override {
            const Index j = held_[slot];
            for (Index entry = design_.starts_[j]; entry < design_.starts_[j + 1]; ++entry)
                vector[design_.rows_[entry]] += scale * design_.values_[entry];
        }
        double offset(Index slot) const override { return design_.offsets_[held_[slot]]; }
        void subtract(Eigen::Ref<Matrix> out,
                      const Eigen::Ref<const Matrix>& coefs) const override {
            for (Index c = 0; c < coefs.cols(); ++c) {
                double shift = 0;
                for (Index slot = 0; slot < coefs.rows(); ++slot) {
                    if (coefs(slot, c) == 0) continue;
                    add(slot, -coefs(slot, c), &out(0, c));
                    shift += coefs(slot, c) * offset(slot);
                }
                out.col(c).head(design_.sample.size()) += shift * design_.sample.roots;
            }
        }
        const Matrix* dense() const override { return nullptr; }

      private:
        const SparseDesign& design_;
        Indices held_;
    };

    // One walk over the entries serves several residuals, whose values for a sample are adjacent.
    static constexpr Index kTogether = 8;
    void screen_together(const Matrix& residuals, Index first, FloatMatrix& out) const {
        const Index count = std::min(kTogether, residuals.cols() - first);
        Eigen::Matrix<double, kTogether, Eigen::Dynamic> by_sample;
        by_sample.setZero(kTogether, residuals.rows());
        by_sample.topRows(count) = residuals.middleCols(first, count).transpose();
        for (Index j = 0; j < data.n_features; ++j) {
            Eigen::Matrix<double, kTogether, 1> sum = decltype(sum)::Zero();
            for (Index entry = starts_[j]; entry < starts_[j + 1]; ++entry)
                sum += values_[entry] * by_sample.col(rows_[entry]);
            sum *= 1 / scales[j];
            for (Index c = 0; c < count; ++c) out(j, first + c) = float(sum[c]);
        }
    }

    // For each row of the data, its position in `rows`, or -1.
    Indices positions(const Indices& rows) const {
        Indices position(data.weights.size(), -1);
        for (Index i = 0; i < length(rows); ++i) position[rows[i]] = i;
        return position;
    }

    void append_column(Index j, const Indices& position) {
        for (auto entry = x_.starts[j]; entry < x_.starts[j + 1]; ++entry)
            if (const Index i = position[x_.rows[entry]]; i >= 0) {
                rows_.push_back(static_cast<std::int32_t>(i));
                values_.push_back(x_.values[entry]);
            }
        const Index first = starts_.back(), last = length(values_);
        starts_.push_back(last);
        // A column without zeros may have a mean far above its spread, and is centred in place.
        const bool full = last - first == sample.size();
        const double origin = full && data.intercept ? values_[first] : 0;
        double mean = 0, covered = 0;
        for (Index entry = first; entry < last; ++entry) {
            const double weight = sample.roots[rows_[entry]] * sample.roots[rows_[entry]];
            mean += weight * (values_[entry] - origin);
            covered += weight;
        }
        means[j] = data.intercept ? origin + mean : 0;
        offsets_[j] = full ? 0 : means[j];
        squares[j] = std::max(1 - covered, 0.0) * offsets_[j] * offsets_[j];
        for (Index entry = first; entry < last; ++entry) {
            const double root = sample.roots[rows_[entry]];
            const double centred = root * (values_[entry] - means[j]);
            squares[j] += centred * centred;
            values_[entry] = full ? centred : root * values_[entry];
        }
    }

    double dot(Index j, const double* vector) const {
        double even = 0, odd = 0;  // two sums halve the wait for additions
        Index entry = starts_[j];
        for (; entry + 1 < starts_[j + 1]; entry += 2) {
            even += values_[entry] * vector[rows_[entry]];
            odd += values_[entry + 1] * vector[rows_[entry + 1]];
        }
        if (entry < starts_[j + 1]) even += values_[entry] * vector[rows_[entry]];
        return even + odd;
    }

    const SparseInput& x_;
    Indices starts_{0};
    std::vector<std::int32_t> rows_;
    std::vector<double> values_;
    Vector offsets_;
};

}  // namespace regulyn::enet
