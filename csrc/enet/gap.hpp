// The duality gap: a proven bound on how far the objective lies above its minimum.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "enet/loss.hpp"

namespace regulyn::enet {

// Sums over features. Of two dual points it takes the better: the residual r itself, which needs
// l2 > 0, and r shrunk until it is feasible for the lasso that has the ridge term as extra rows.
class Gap {
  public:
    Gap() = default;

    // `magnitude` is |y| + sum |x_j| |b_j|, the size of the terms that cancel in r.
    Gap(const Penalty& penalty, double residual_square, double target_norm, double magnitude)
        : penalty_(penalty),
          target_norm_(target_norm),
          rounding_(8 * std::numeric_limits<double>::epsilon() * magnitude),
          squares_(residual_square) {}

    // Adds a feature x with its x'r. One at zero whose pull is within its l1 penalty adds nothing.
    void add(double correlation, double coef, double factor, double norm) {
        const double l1 = penalty_.l1 * factor, l2 = penalty_.l2 * factor;
        if (coef == 0 && penalty_.pull(correlation) <= l1) return;
        const double slope = correlation - l2 * coef;
        const double pull = penalty_.pull(slope) - rounding_ * norm;
        if (l1 == 0 && l2 == 0) {
            // Feasibility needs x'r = 0. What remains is charged at the coefficient's own scale.
            const double reach = std::abs(coef) + target_norm_ / norm;
            unpenalised_ += std::max({reach * pull, -coef * slope, 0.0});
            return;
        }
        absolute_ += l1 * std::abs(coef);
        squares_ += l2 * coef * coef;
        alignment_ += slope * coef;
        if (pull * shrink_ > l1) shrink_ = l1 / pull;
        if (l2 == 0) return;
        const double excess = std::max(penalty_.pull(correlation) - l1, 0.0);
        fenchel_ += l1 * std::abs(coef) + (l2 * coef / 2 - correlation) * coef;
        fenchel_ += excess * excess / (2 * l2);
    }

    double objective() const { return squares_ / 2 + absolute_; }

    double value() const {
        double gap =
            (1 - shrink_) * (1 - shrink_) * squares_ / 2 + absolute_ - shrink_ * alignment_;
        if (penalty_.l2 > 0) gap = std::min(gap, fenchel_);
        return std::max(gap, 0.0) + unpenalised_;
    }

    // The gap to reach. Double precision cannot show one below its own rounding.
    double goal(double tolerance) const {
        return std::max(tolerance * objective(), 8 * rounding_ * target_norm_);
    }
    bool within(double tolerance) const { return value() <= goal(tolerance); }

  private:
    Penalty penalty_{};
    double target_norm_ = 0, rounding_ = 0;
    double squares_ = 0;  // |r|^2 + sum l2 b^2
    double absolute_ = 0, alignment_ = 0, shrink_ = 1, fenchel_ = 0, unpenalised_ = 0;
};

}  // namespace regulyn::enet
