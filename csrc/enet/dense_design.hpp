// Dense data. One pass over the caller's array gives either the whole Gram matrix, which targets
// and folds share, or a single-precision copy for screening.
#pragma once

#include <algorithm>
#include <cstdlib>

#include "enet/design.hpp"
#include "enet/reading.hpp"

namespace regulyn::enet {

class DenseColumns : public Columns {
  public:
    DenseColumns(const Design& design, const DenseInput& x) : design_(design), x_(x) {}

    void hold(const Indices& features) override {
        const Index before = length(held_);
        const Indices slots = changed_slots(held_, features);
        const Sample& sample = design_.sample;
        if (length(features) > values_.cols()) {
            // Room that is never touched costs nothing, and copying does.
            const Index p = design_.data.n_features, kept = std::min(before, length(features));
            Matrix larger;
            allocate(larger, padded(sample.size()), std::min(4 * length(features) + 64, p));
            if (kept > 0) larger.leftCols(kept) = values_.leftCols(kept);
            values_.swap(larger);
        }
        std::visit([&](const auto x) { copy(x, slots); }, x_);
    }

    double dot(Index slot, const double* vector) const override {
        return values_.col(slot).dot(Vector::MapAligned(vector, values_.rows()));
    }
    void add(Index slot, double scale, double* vector) const override {
        Vector::MapAligned(vector, values_.rows()) += scale * values_.col(slot);
    }
    double offset(Index) const override { return 0; }
    void subtract(Eigen::Ref<Matrix> out, const Eigen::Ref<const Matrix>& coefs) const override {
        subtract_fit(out, values_, coefs);
    }
    const Matrix* dense() const override { return &values_; }

  private:
    // From rows of x, a few at a time: they stay in the cache while all columns take their share.
    template <class T>
    void copy(Strided<T> x, const Indices& slots) {
        const Sample& sample = design_.sample;
        const Index n = sample.size(), band = x.col_step == 1 ? 32 : n;
        for (Index first = 0; first < n; first += band)
            for (const Index slot : slots) {
                const T* from = x.data + held_[slot] * x.col_step;
                const double mean = design_.means[held_[slot]];
                double* to = &values_(0, slot);
                for (Index i = first; i < std::min(first + band, n); ++i)
                    to[i] = (from[sample.rows[i] * x.row_step] - mean) * sample.roots[i];
            }
        for (const Index slot : slots) values_.col(slot).tail(values_.rows() - n).setZero();
    }

    const Design& design_;
    const DenseInput& x_;
    Indices held_;
    Matrix values_;
};

class DenseDesign : public Design {
  public:
    // The shared Gram matrix takes at most 200 MB, and its copy for screening half of that.
    static constexpr Index kMaxGramSide = 4992;

    // Whether X'X costs less than the parts of it that `n_paths` paths would compute themselves.
    static bool gram_pays(Index n, Index p, Index n_paths) {
        if (p <= 2 * kPanel || p <= std::min<Index>(n, n_paths > 0 ? 1000 : 160)) return true;
        const double active = static_cast<double>(std::min(n, p));
        return p <= kMaxGramSide && n >= 128 && 3.0 * p * p <= n_paths * active * active;
    }

    // A fold passes the design of all samples as `whole`, to use its Gram matrix or its panels.
    DenseDesign(const Data& source, const Vector& weights, bool keep_gram, const Design* whole,
                Job& job)
        : Design(source, weights),
          x_(std::get<DenseInput>(source.x)),
          n_panels_((source.n_features + kPanel - 1) / kPanel) {
        if (!keep_gram) {
            if (whole && borrow_panels(static_cast<const DenseDesign&>(*whole), job)) return;
            allocate(panels_, kPanel, n_panels_ * sample.size());
            scan(job);
        } else if (whole && 2 * sample.size() > whole->sample.size()) {
            scan(job);
            if (!downdate_gram(*whole, weights, job)) compute_gram(job);
        } else {
            compute_gram(job);
        }
    }

    std::unique_ptr<Columns> columns() const override {
        return std::make_unique<DenseColumns>(*this, x_);
    }
    bool is_dense() const override { return true; }
    double column_cost() const override { return 64.0 + sample.size(); }
    const Matrix* gram() const override { return gram_.size() ? &gram_ : nullptr; }

    void screen(Index target, const Indices& features, const Matrix& coefs, Columns& columns,
                Screen& out) const override {
        if (gram()) return screen_by_gram(target, features, coefs, out);
        const DenseDesign& owner = lender_ ? *lender_ : *this;
        const Index n = owner.sample.size();
        const Matrix residuals = unit_residuals(target, features, coefs, columns);
        FloatMatrix by_sample = FloatMatrix::Zero(coefs.cols(), n);
        if (lender_)
            for (Index i = 0; i < sample.size(); ++i)
                by_sample.col(lent_rows_[i]) = (lifts_[i] * residuals.row(i)).cast<float>();
        else
            by_sample = residuals.topRows(n).transpose().cast<float>();
        out.values.setZero(n_panels_ * kPanel, coefs.cols());
        for (Index panel = 0; panel < n_panels_; ++panel)
            multiply_add(out.values.middleRows(panel * kPanel, kPanel), 1,
                         owner.panels_.middleCols(panel * n, n), by_sample.transpose());
        // The worst case for an inner product of n terms with a unit vector (Higham, Accuracy and
        // Stability of Numerical Algorithms, section 3.1), and for rounding its inputs.
        out.errors = std::expm1((n + 3) * kFloatError) * residuals.colwise().norm();
    }

    Matrix predict(const Indices& rows, const Path& path) const override {
        Matrix x = Matrix::Zero(padded(length(rows)), length(path.features));
        const auto gather_from = [&](const auto input) {
            read(
                input, rows.data(), length(rows), x.cols(),
                [&](Index k) { return path.features[k]; },
                [&](Index i, Index k, double value) { x(i, k) = value - means[path.features[k]]; });
        };
        std::visit(gather_from, x_);
        Matrix fitted = Matrix::Zero(x.rows(), path.coefs.cols());
        multiply_add(fitted, 1, x, path.coefs);
        return fitted.topRows(length(rows));
    }

  private:
    // A panel is kPanel features of some samples, with a sample's values adjacent.
    static constexpr Index kPanel = 48, kLargePanels = 1 << 22;
    using Panel = Eigen::Matrix<double, kPanel, Eigen::Dynamic>;
    using PanelColumn = Eigen::Matrix<double, kPanel, 1>;

    // out = roots * (x - origin), for out.cols() rows of `from` starting at `first`.
    void load(Eigen::Ref<Panel> out, Index panel, const Sample& from, Index first,
              const Vector& origin) const {
        const Index start = panel * kPanel, width = std::min(kPanel, data.n_features - start);
        out.bottomRows(kPanel - width).setZero();
        const auto load_from = [&](auto x) {
            x.data += start * x.col_step;
            load_by_sample(out.data(), kPanel, x, width, &origin[start], &from.rows[first],
                           from.roots.data() + first, out.cols());
        };
        std::visit(load_from, x_);
    }

    // Calls use(panel, values, first sample) for all of `from`, and adds gram_scale times the
    // products of all features to the lower triangle of the Gram matrix.
    template <class Use>
    void for_each_panel(const Sample& from, const Vector& origin, double gram_scale, Job& job,
                        Use&& use) {
        const Index depth = panels_.size() ? from.size() : std::min(Packed::kDepth, from.size());
        Panel buffer(kPanel, gram_scale != 0 ? depth * n_panels_ : depth);
        Packed packed;
        for (Index first = 0; first < from.size(); first += depth) {
            const Index count = std::min(depth, from.size() - first);
            for (Index panel = 0; panel < n_panels_; ++panel) {
                job.check();
                auto values = buffer.middleCols(gram_scale != 0 ? panel * depth : 0, count);
                load(values, panel, from, first, origin);
                use(panel, values, first);
                if (gram_scale != 0 && (panel % 2 || panel + 1 == n_panels_))
                    add_products(buffer, depth, count, panel / 2 * 2, gram_scale, packed);
            }
        }
    }

    // Multiplies a pair of panels with themselves and with those before them.
    void add_products(const Panel& buffer, Index depth, Index count, Index pair, double scale,
                      Packed& packed) {
        const Index top = pair * kPanel, height = std::min(2 * kPanel, gram_.cols() - top);
        packed.assign_adjacent(height, count, kPanel, [&](Index i) {
            return &buffer(i % kPanel, (pair + i / kPanel) * depth);
        });
        for (Index col = 0; col < top + height; col += kPanel) {
            const Index width = std::min(kPanel, top + height - col);
            packed.multiply_add(gram_.block(top, col, height, width), scale,
                                buffer.block(0, col / kPanel * depth, width, count).transpose(),
                                top - col);
        }
    }

    // Finds the means, squares and correlations, and fills panels_ or gram_ if it has room.
    // Values are measured from the heaviest sample, which lies within sqrt(n) standard deviations
    // of the mean, so one pass is accurate and leaves a constant exactly zero. Returns the means
    // as measured from there.
    Vector scan(Job& job) {
        const Index n = sample.size(), rows = n_panels_ * kPanel, n_targets = targets.cols();
        Vector origin = Vector::Zero(rows);
        const auto take_origin = [&](const auto x) {
            for (Index j = 0; j < data.n_features; ++j)
                origin[j] = x.data[sample.heaviest * x.row_step + j * x.col_step];
        };
        if (data.intercept) std::visit(take_origin, x_);
        Matrix probes(n, n_targets + 1);
        probes << targets.topRows(n), sample.roots * double(data.intercept);
        correlations.setZero(rows, n_targets + 1);
        squares.setZero(rows);
        const auto use = [&](Index panel, const auto& values, Index first) {
            multiply_add(correlations.middleRows(panel * kPanel, kPanel), 1, values,
                         probes.middleRows(first, values.cols()));
            PanelColumn sum = PanelColumn::Zero();
            for (Index i = 0; i < values.cols(); ++i) sum += values.col(i).cwiseAbs2();
            squares.segment<kPanel>(panel * kPanel) += sum;
            if (panels_.size() == 0) return;
            const PanelColumn inverse = sum.unaryExpr(&scale_of).cwiseInverse();
            for (Index i = 0; i < n; ++i) {
                float* to = &panels_(0, panel * n + i);
                for (Index k = 0; k < kPanel; ++k) to[k] = float(values(k, i) * inverse[k]);
            }
        };
        for_each_panel(sample, origin, gram_.size() ? 1 : 0, job, use);
        const Vector shift = correlations.col(n_targets);
        scales = squares.unaryExpr(&scale_of);
        squares -= shift.cwiseAbs2();
        means = origin + shift;
        return shift;
    }

    // Screens with the whole design's panels where a copy would be large. Residuals sum to zero, so
    // centring does not matter. It declines if the held-out samples drown out the others.
    bool borrow_panels(const DenseDesign& whole, Job& job) {
        if (whole.panels_.size() < kLargePanels) return false;
        scan(job);
        if (squares.sum() < 1e-3 * whole.squares.sum()) return false;
        const Indices& all = whole.sample.rows;
        for (const Index row : sample.rows)
            lent_rows_.push_back(std::lower_bound(all.begin(), all.end(), row) - all.begin());
        lifts_ = sample.roots.cwiseQuotient(whole.sample.roots(lent_rows_));
        scales = lifts_.maxCoeff() * whole.scales;
        lifts_ /= lifts_.maxCoeff();
        lender_ = &whole;
        return true;
    }

    void compute_gram(Job& job) {
        allocate(gram_, padded(data.n_features) | 8, padded(data.n_features));
        gram_.setZero();
        finish_gram(scan(job));
    }

    // Takes the held-out samples out of the whole design's Gram matrix. It declines if that would
    // cancel many digits, as when an outlier is held out, or if the fold repeats samples.
    bool downdate_gram(const Design& whole, const Vector& weights, Job& job) {
        const Vector held_out = data.weights - weights;
        const auto kept = squares.array() * (sample.total / whole.sample.total);
        if (held_out.minCoeff() < 0 || held_out.maxCoeff() == 0 ||
            (kept > 0 && kept < 1e-3 * whole.squares.array()).any())
            return false;
        const Sample removed(held_out);
        allocate(gram_, whole.gram()->rows(), whole.gram()->cols());
        gram_ = *whole.gram() * (whole.sample.total / sample.total);
        for_each_panel(removed, whole.means, -removed.total / sample.total, job,
                       [](Index, const auto&, Index) {});
        finish_gram(means - whole.means);
        return true;
    }

    // Centres products that were measured from `shift` below the means, and mirrors the triangle.
    void finish_gram(const Vector& shift) {
        const Index side = gram_.cols();
        for (Index j = 0; j < side; j += 8)
            for (Index i = j; i < side; i += 8) {
                Eigen::Matrix<double, 8, 8> block = gram_.block<8, 8>(i, j);
                if (i == j) block = block.selfadjointView<Eigen::Lower>().toDenseMatrix();
                block -= shift.segment<8>(i).lazyProduct(shift.segment<8>(j).transpose());
                gram_.block<8, 8>(j, i) = block.transpose();
                gram_.block<8, 8>(i, j) = block;
            }
        if (side < std::max<Index>(2 * sample.size(), 512)) return;
        allocate(rough_gram_, side | 16, side);
        const Vector inverse = scales.head(side).cwiseInverse();
        for (Index j = 0; j < side; ++j)
            rough_gram_.col(j).head(side) =
                (gram_.col(j).head(side).cwiseProduct(inverse) * inverse[j]).cast<float>();
    }

    void screen_by_gram(Index target, const Indices& features, const Matrix& coefs,
                        Screen& out) const {
        const Index side = gram_.cols();
        if (rough_gram_.size()) return screen_roughly(target, features, coefs, out);
        Matrix exact = correlations.col(target).head(side).replicate(1, coefs.cols());
        subtract_fit(exact, gram_, coefs, features.data());
        const Vector inverse = (target_norms[target] * scales.head(side)).cwiseInverse();
        out.values = (inverse.asDiagonal() * exact).cast<float>();
        out.errors.setConstant(coefs.cols(), kFloatError);
    }

    // Each sum has a term per active feature, which bounds its rounding error as in `screen`.
    void screen_roughly(Index target, const Indices& features, const Matrix& coefs,
                        Screen& out) const {
        const Index side = gram_.cols();
        Indices used = nonzero_rows(coefs);
        Matrix sizes(length(used), coefs.cols());
        for (Index k = 0; k < length(used); ++k) {
            sizes.row(k) = coefs.row(used[k]) * (scales[features[used[k]]] / target_norms[target]);
            used[k] = features[used[k]];
        }
        const Eigen::VectorXf at_zero =
            (correlations.col(target).head(side).cwiseQuotient(scales.head(side)) /
             target_norms[target])
                .cast<float>();
        out.values = at_zero.replicate(1, coefs.cols());
        const FloatMatrix rough_sizes = sizes.cast<float>();
        multiply_add(out.values, -1, rough_gram_, rough_sizes, used.data());
        const Index roundings = kPickedDepth + length(used) / 8 + 4;
        out.errors =
            std::expm1(roundings * kFloatError) * (1 + sizes.cwiseAbs().colwise().sum().array());
    }

    const DenseInput& x_;
    Index n_panels_;
    FloatMatrix panels_;  // kPanel x (panels * samples), each feature over its scale
    const DenseDesign* lender_ = nullptr;  // of the panels, if they are not this design's own
    Indices lent_rows_;                    // each sample's place in the lender's
    Vector lifts_;  // from the lender's roots of weights to these, up to a factor
    Matrix gram_;
    FloatMatrix rough_gram_;  // for screening wide data: each feature over its scale
};

}  // namespace regulyn::enet
