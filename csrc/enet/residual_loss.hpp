// The loss through the residual itself: for sparse data, and for working sets whose Gram matrix
// would be too large or would not pay.
#pragma once

#include "enet/cholesky.hpp"
#include "enet/loss.hpp"

namespace regulyn::enet {

// Inverts X'X + l2 diag(factors) through a samples x samples matrix, by the Woodbury identity.
// That is the cheaper way when more features are active than there are samples.
class SampleSpace {
  public:
    static constexpr Index kMaxSamples = 3300;

    Index size() const { return size_; }

    // Whether `solve` is accurate enough to do without conjugate gradients.
    bool is_exact() const { return exact_; }

    void update(const Matrix& x, const WorkingSet& set, const Indices& support, double l2,
                Job& job) {
        // Unpenalised features count as barely penalised; conjugate gradients mend the difference.
        double least = 1;
        for (const double factor : set.factors)
            if (factor > 0) least = std::min(least, factor);
        variances_ = gather(set.factors, support).cwiseMax(1e-4 * least).cwiseInverse();
        update_kernel(x, set, scatter(variances_, support, set.size()), job);
        size_ = length(support);
        l2_ = std::max(l2, 1e-10 * kernel_.trace());
        exact_ = l2 > 1e-6 * kernel_.trace() && gather(set.factors, support).minCoeff() > 0;
        factor_.clear();
        factor_.grow(
            x.rows(), [&](Index i, Index j) { return kernel_(j, i) + (i == j ? l2_ : 0); }, job);
    }

    template <class Forward, class Backward>
    Vector solve(const Vector& force, Forward&& times_x, Backward&& times_transpose) {
        Vector dual = times_x(variances_.cwiseProduct(force));
        factor_.solve(dual);
        return variances_.cwiseProduct(force - times_transpose(dual)) / l2_;
    }

  private:
    // Keeps kernel = X diag(wanted) X', by adding the columns whose weight has changed.
    void update_kernel(const Matrix& x, const WorkingSet& set, const Vector& wanted, Job& job) {
        bool lost = kernel_.size() == 0;
        for (const Index slot : changed_slots(held_, set.features))
            lost |= slot < included_.size() && included_[slot] != 0;
        if (lost) {
            kernel_.setZero(x.rows(), x.rows());
            included_.resize(0);
        }
        Vector change = wanted;
        change.head(included_.size()) -= included_;
        included_ = wanted;
        const Indices slots = nonzero_rows(change);
        for (Index first = 0; first < length(slots); first += kDepth) {
            job.check();
            const Index count = std::min(kDepth, length(slots) - first);
            Matrix scaled(count, x.rows());
            for (Index k = 0; k < count; ++k)
                scaled.row(k) = change[slots[first + k]] * x.col(slots[first + k]).transpose();
            // Only the upper triangle is read.
            for (Index col = 0; col < x.rows(); col += kBand) {
                const Index width = std::min(kBand, x.rows() - col);
                multiply_add(kernel_.block(0, col, col + width, width), 1, x,
                             scaled.middleCols(col, width), &slots[first]);
            }
        }
    }

    static constexpr Index kDepth = 64, kBand = 24;
    Indices held_;
    Vector included_, variances_;
    Matrix kernel_, lower_;
    Cholesky factor_{lower_};
    double l2_ = 0;
    Index size_ = 0;
    bool exact_ = false;
};

class ResidualLoss : public Loss {
  public:
    ResidualLoss(const Design& design, Index target, const WorkingSet& set, Columns& columns,
                 Job& job)
        : design_(design), target_(target), set_(set), columns_(columns), job_(job) {}

    void prepare(Index reuse) override {
        reuse_ = reuse;
        columns_.hold(set_.features);
    }

    // Limits the work to so many passes over the working set's columns.
    void allow(Index passes) { visits_left_ = passes * set_.size(); }
    bool exhausted() const override { return visits_left_ < 0; }

    double reset(const Vector& coef) override {
        visits_left_ -= set_.size();
        stored_ = design_.targets.col(target_);
        columns_.subtract(stored_, coef);
        shift_ = 0;
        return stored_.squaredNorm();
    }

    double correlation(Index slot) const override {
        --visits_left_;
        return columns_.dot(slot, stored_.data()) + shift_ * columns_.offset(slot);
    }

    const Vector& correlations() override {
        correlations_.resize(set_.size());
        for (Index slot = 0; slot < set_.size(); ++slot) correlations_[slot] = correlation(slot);
        return correlations_;
    }

    void move(Index slot, double step) override {
        columns_.add(slot, -step, stored_.data());
        shift_ += step * columns_.offset(slot);
    }

    double curvature(const Indices& slots, const std::vector<double>& step) const override {
        return times_x(slots, Vector::Map(step.data(), length(step))).squaredNorm();
    }

    Index newton_price(Index support_size, double l2) const override {
        if (!in_sample_space(support_size, l2)) return kCallForGradients;
        const Index n = design_.sample.size();
        const Index entering = std::max<Index>(support_size - sample_space_.size(), 0);
        const Index price = n * (n / 6 + entering / reuse_) / (20 * support_size);
        return price > 2 ? price : 0;
    }

    Vector newton_step(const Indices& support, const Vector& force, double l2,
                       double reduction) override {
        const Vector ridge = l2 * gather(set_.factors, support);
        const Vector norms = (gather(set_.squares, support) + ridge).cwiseSqrt();
        const auto forward = [&](const Vector& step) { return times_x(support, step); };
        const auto backward = [&](const Vector& fitted) {
            Vector products(length(support));
            for (Index k = 0; k < length(support); ++k)
                products[k] = columns_.dot(support[k], fitted.data());
            return products;
        };
        const bool exact = in_sample_space(length(support), l2);
        if (exact) sample_space_.update(*columns_.dense(), set_, support, l2, job_);
        if (exact && sample_space_.is_exact()) {
            const Vector step = sample_space_.solve(gather(force, support), forward, backward);
            return scatter(step, support, set_.size());
        }
        // The unknowns are scaled to give H a unit diagonal.
        const auto precondition = [&](const Vector& residual) -> Vector {
            if (!exact) return residual;
            return sample_space_.solve(residual.cwiseProduct(norms), forward, backward)
                .cwiseProduct(norms);
        };
        const auto multiply = [&](const Vector& direction, const Vector&) -> Vector {
            job_.check();
            visits_left_ -= 2 * length(support);
            const Vector step = direction.cwiseQuotient(norms);
            return (backward(forward(step)) + ridge.cwiseProduct(step)).cwiseQuotient(norms);
        };
        const Index steps = std::clamp<Index>(visits_left_ / (2 * length(support)), 2, 200);
        const Vector step = conjugate_gradients(gather(force, support).cwiseQuotient(norms),
                                                reduction, steps, precondition, multiply);
        return scatter(step.cwiseQuotient(norms), support, set_.size());
    }

  private:
    // Conjugate gradients take two passes a step, and win only where sweeps converge slowly.
    static constexpr Index kCallForGradients = 24;

    bool in_sample_space(Index support_size, double l2) const {
        const Index n = design_.sample.size();
        return design_.is_dense() && l2 > 0 && support_size > n && n <= SampleSpace::kMaxSamples;
    }

    Vector times_x(const Indices& slots, const Vector& step) const {
        Vector fitted = Vector::Zero(stored_.size());
        columns_.subtract(fitted, scatter(-step, slots, set_.size()));
        return fitted;
    }

    const Design& design_;
    Index target_;
    const WorkingSet& set_;
    Columns& columns_;
    Job& job_;
    Index reuse_ = 1;
    mutable Index visits_left_ = 0;

    Vector stored_;  // r = stored + shift * roots
    Vector correlations_;
    double shift_ = 0;
    SampleSpace sample_space_;
};

}  // namespace regulyn::enet
