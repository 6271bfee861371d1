// The loss through the working set's Gram matrix: no step depends on the number of samples.
#pragma once

#include "enet/cholesky.hpp"
#include "enet/loss.hpp"

namespace regulyn::enet {

// A thread's large arrays. Its paths use them in turn, since fresh pages are slow to get.
struct Scratch {
    Matrix gram, factor;
};

class GramLoss : public Loss {
  public:
    // The Gram matrix and its factor take at most 200 MB each, per thread.
    static constexpr Index kMaxSlots = 3300;

    GramLoss(const Design& design, Index target, const WorkingSet& set, Columns& columns,
             Scratch& scratch, Job& job)
        : design_(design),
          target_(target),
          set_(set),
          columns_(columns),
          job_(job),
          gram_(scratch.gram),
          factor_(scratch.factor) {}

    // How many passes over the working set's columns cost as much as solving an alpha here, if
    // `reuse` alphas share the set-up. Blocked products run 5 times as fast as such a pass.
    Index price(Index support_size, Index reuse) const {
        if (design_.gram()) return 0;
        const double size = set_.size(), pass = size * design_.column_cost() + 1;
        const double fresh = size - length(held_);
        const double filling = fresh * (1 - fresh / (2 * size + 1)) / (design_.is_dense() ? 5 : 1);
        const double factoring =
            std::max(std::pow(support_size, 3) - std::pow(factor_.size(), 3), 0.0) / 24;
        return Index((filling + factoring / pass) / reuse + 4 * size * support_size / pass);
    }

    void prepare(Index reuse) override {
        reuse_ = reuse;
        if (held_ == set_.features) return;
        const Index before = length(held_), size = set_.size();
        const Indices slots = changed_slots(held_, set_.features);
        latest_ = earlier_ = {};
        factored_.resize(size, false);
        for (const Index slot : slots)
            if (factored_[slot]) drop_from_factor([slot](Index other) { return other == slot; });
        if (padded(size) > gram_.rows()) {
            const Index side = std::min(roomy(size), padded(design_.data.n_features) | 8);
            Matrix larger;
            allocate(larger, side, side);
            larger.topLeftCorner(before, before) = gram_.topLeftCorner(before, before);
            gram_.swap(larger);
        }
        fill(slots, before);
        gram_.block(size, 0, padded(size) - size, size).setZero();
        at_zero_.setZero(padded(size));
        at_zero_.head(size) = gather(design_.correlations.col(target_), held_);
    }

    double reset(const Vector& coef) override {
        correlations_ = at_zero_;
        subtract_fit(correlations_, gram_, coef);
        latest_ = {coef, correlations_};
        return residual_square(coef);
    }

    // Correlations are linear in the coefficients, so they can be extrapolated with them.
    double reset_to_guess(const Vector& coef, double ahead) override {
        const State before = std::exchange(earlier_, latest_);
        if (before.coef.size() == 0 || ahead == 0) return reset(coef);
        correlations_ = latest_.correlations + ahead * (latest_.correlations - before.correlations);
        const Vector rest = coef - (latest_.coef + ahead * (latest_.coef - before.coef));
        subtract_fit(correlations_, gram_, rest);
        return residual_square(coef);
    }

    double correlation(Index slot) const override { return correlations_[slot]; }
    const Vector& correlations() override { return correlations_; }

    void move(Index slot, double step) override {
        correlations_ -= step * gram_.col(slot).head(correlations_.size());
    }

    double curvature(const Indices& slots, const std::vector<double>& step) const override {
        double sum = 0;
        for (Index j = 0; j < length(slots); ++j)
            for (Index i = 0; i < length(slots); ++i)
                sum += step[i] * step[j] * gram_(slots[i], slots[j]);
        return sum;
    }

    // A new row of the factor takes about a tenth of a sweep.
    Index newton_price(Index support_size, double) const override {
        return std::max<Index>(support_size - factor_.size(), 0) / (30 * reuse_);
    }

    // The factor is of M = X'X + diag(shifts), made for an earlier l2. It preconditions H, and
    // H d = M d + (l2 factors - shifts) d needs no product with the Gram matrix.
    Vector newton_step(const Indices& support, const Vector& force, double l2,
                       double reduction) override {
        update_factor(support, l2);
        const Vector norms = gather(set_.norms, order_);
        const Vector lag = (l2 * gather(set_.factors, order_) - gather(shifts_, order_))
                               .cwiseQuotient(norms.cwiseAbs2());
        const auto precondition = [&](const Vector& residual) {
            ++solves_;
            Vector z = residual.cwiseProduct(norms);
            factor_.solve(z);
            return Vector(z.cwiseProduct(norms));
        };
        const auto multiply = [&](const Vector& direction, const Vector& scaled) {
            return Vector(scaled + lag.cwiseProduct(direction));
        };
        --solves_;
        const Vector step = conjugate_gradients(gather(force, order_).cwiseQuotient(norms),
                                                reduction, 20, precondition, multiply);
        return scatter(step.cwiseQuotient(norms), order_, set_.size());
    }

  private:
    struct State {
        Vector coef, correlations;
    };

    double residual_square(const Vector& coef) const {
        const double explained = coef.dot((at_zero_ + correlations_).head(coef.size()));
        return std::max(design_.target_norms[target_] * design_.target_norms[target_] - explained,
                        0.0);
    }

    // Computes the rows and columns of `slots`, which ascend. Those from `fresh` on are all new, so
    // each needs only its products with the slots before it.
    void fill(const Indices& slots, Index fresh) {
        if (!design_.gram()) columns_.hold(held_);
        for (Index first = 0; first < length(slots); first += Packed::kRows) {
            job_.check();
            const Index* group = &slots[first];
            const Index count = std::min(Packed::kRows, length(slots) - first);
            const Index width = std::max(fresh, group[count - 1] + 1);
            if (design_.is_dense() && !design_.gram())
                multiply_columns(group, count, width);
            else
                for (Index k = 0; k < count; ++k)
                    find_column(group[k], width, group[std::min(k + 1, count - 1)]);
            for (Index slot = 0; slot < width; ++slot)
                for (Index k = 0; k < count; ++k) gram_(group[k], slot) = gram_(slot, group[k]);
        }
    }

    void find_column(Index slot, Index width, Index next_slot) {
        double* to = &gram_(0, slot);
        if (const Matrix* shared = design_.gram()) {
            const double* from = &(*shared)(0, held_[slot]);
            const double* next = &(*shared)(0, held_[next_slot]);
            for (Index other = 0; other < width; ++other) {
                simd::prefetch(next + held_[other]);
                to[other] = from[held_[other]];
            }
            return;
        }
        Vector column = Vector::Zero(design_.targets.rows());
        columns_.subtract(column, -Vector::Unit(set_.size(), slot));
        for (Index other = 0; other < width; ++other)
            to[other] = columns_.dot(other, column.data());
    }

    void multiply_columns(const Index* group, Index count, Index width) {
        const Matrix& x = *columns_.dense();
        Matrix products = Matrix::Zero(padded(count), width);
        const Index blocks = (x.rows() + Packed::kDepth - 1) / Packed::kDepth;
        for (Index block = 0; block < blocks; ++block) {
            const Index first = padded(block * x.rows() / blocks);
            const Index depth = padded((block + 1) * x.rows() / blocks) - first;
            packed_.assign(padded(count), depth,
                           [&](Index k) { return &x(first, group[std::min(k, count - 1)]); });
            packed_.multiply_add(products, 1, x.block(first, 0, depth, width));
        }
        for (Index top = 0; top < width; top += 8)
            for (Index k = 0; k < count; ++k)
                for (Index slot = top; slot < std::min(top + 8, width); ++slot)
                    gram_(slot, group[k]) = products(k, slot);
    }

    template <class Predicate>
    void drop_from_factor(Predicate&& leaves) {
        for (Index position = length(order_) - 1; position >= 0; --position) {
            if (!leaves(order_[position])) continue;
            factored_[order_[position]] = false;
            order_.erase(order_.begin() + position);
            factor_.remove(position);
        }
    }

    void update_factor(const Indices& support, double l2) {
        std::vector<char> wanted(set_.size(), false);
        Index leaving = length(order_);
        for (const Index slot : support) {
            wanted[slot] = true;
            leaving -= factored_[slot];
        }
        // Start over once extra solves or deletions cost as much as a new factor.
        const bool stale = l2 < factor_l2_ / 4 || l2 > factor_l2_ * 4;
        if (stale || order_.empty() || solves_ + leaving / 2 > 6 + length(support) / 16) {
            Indices kept;
            for (const Index slot : order_)
                if (wanted[slot]) kept.push_back(slot);
            for (const Index slot : order_) factored_[slot] = wanted[slot];
            order_ = kept;
            factor_.clear();
            shifts_.assign(set_.size(), 0);
            factor_l2_ = l2;
            solves_ = 0;
        } else {
            drop_from_factor([&](Index slot) { return !wanted[slot]; });
        }
        for (const Index slot : support)
            if (!std::exchange(factored_[slot], true)) order_.push_back(slot);
        shifts_.resize(set_.size());
        for (Index position = factor_.size(); position < length(order_); ++position)
            shifts_[order_[position]] = l2 * set_.factors[order_[position]];
        const auto entry = [&](Index i, Index j) {
            return gram_(order_[j], order_[i]) + (i == j ? shifts_[order_[i]] : 0);
        };
        factor_.grow(length(order_), entry, job_);
    }

    const Design& design_;
    Index target_;
    const WorkingSet& set_;
    Columns& columns_;
    Job& job_;
    Index reuse_ = 1;

    Indices held_;
    Matrix& gram_;
    Packed packed_;
    Vector at_zero_, correlations_;  // X'y and X'r

    State latest_, earlier_;  // at the last reset, and at the end of the alpha before

    Cholesky factor_;
    Indices order_;  // the factor's slots, oldest first: these seldom leave, which costs most
    std::vector<char> factored_;
    std::vector<double> shifts_;
    double factor_l2_ = 0;
    Index solves_ = 0;  // beyond one per Newton step, since the factor was new
};

}  // namespace regulyn::enet
