// Minimises the objective on the working set, for one alpha. Coordinate descent finds the support
// and always converges; Newton steps on that support make it fast. Neither raises the objective.
#pragma once

#include <functional>

#include "enet/gap.hpp"

namespace regulyn::enet {

class Descent {
  public:
    Descent(Loss& loss, const WorkingSet& set, Penalty penalty, Index n_samples, double target_norm,
            Vector& coef, Job& job)
        : loss_(loss),
          set_(set),
          penalty_(penalty),
          n_samples_(n_samples),
          target_norm_(target_norm),
          coef_(coef),
          job_(job) {}

    // Improves the coefficients until their gap is within the tolerance, or `iterations` has
    // reached `limit`. An iteration is a sweep, and a Newton step if one is due.
    // The coefficients start as a guess `ahead` steps beyond the last two solutions.
    Gap run(double ahead, double tolerance, int& iterations, int limit) {
        residual_square_ = loss_.reset_to_guess(coef_, ahead);
        Gap gap = certify();
        if (ahead != 0 && (gap.within(tolerance) || iterations >= limit)) {
            residual_square_ = loss_.reset(coef_);
            gap = certify();
        }
        Index sweeps = 0, rounds = 0;
        double last_gain = 0, enough = gap.goal(tolerance);  // the gain that may meet the goal
        while (!gap.within(tolerance) && iterations < limit && !loss_.exhausted()) {
            job_.check();
            ++iterations;
            const Index support_size = (coef_.array() != 0).count();
            const Index price = loss_.newton_price(support_size, penalty_.l2);
            // Close to the solution, Newton steps see to all but the entering features.
            const Sweep swept = sweep(/*only_zeros=*/price == 0 && rounds < 4,
                                      price == 0 ? entry_bar(support_size) : 0);
            const double rate = ++sweeps > 1 ? swept.gain / last_gain : 0;
            const double to_go = rate < 1 ? std::log(enough / swept.gain) / std::log(rate) : 1e9;
            const Index due = loss_.newton_price(swept.support_size, penalty_.l2);
            last_gain = swept.gain;
            if (due == 0 || to_go > due || sweeps > 2 * due) {
                const double needed = 0.3 * std::sqrt(gap.goal(tolerance) / gap.value());
                const double reduction = std::clamp(needed, swept.entered ? 0.03 : 1e-4, 0.3);
                polish(swept.support_size <= kSmallSupport ? 1e-10 : reduction, price == 0);
                sweeps = 0;
                ++rounds;
            } else if (swept.gain > enough && iterations < limit && !loss_.exhausted()) {
                continue;  // still moving too much to be worth a certificate
            } else {
                residual_square_ = loss_.reset(coef_);
            }
            gap = certify();
            // The lasso's gap falls only as the root of the gain.
            const double shortfall = gap.goal(tolerance) / gap.value();
            if (sweeps > 0) enough = swept.gain * shortfall * (penalty_.l2 > 0 ? 1 : shortfall);
        }
        return gap;
    }

  private:
    struct Sweep {
        double gain = 0;  // a lower bound on the fall of the objective
        Index support_size = 0, entered = 0;
    };

    Gap certify() const {
        const double magnitude =
            target_norm_ + coef_.cwiseAbs().dot(Vector::Map(set_.norms.data(), set_.size()));
        Gap gap(penalty_, residual_square_, target_norm_, magnitude);
        const Vector& correlations = loss_.correlations();
        for (Index slot = 0; slot < set_.size(); ++slot)
            gap.add(correlations[slot], coef_[slot], set_.factors[slot], set_.norms[slot]);
        return gap;
    }

    // Without a ridge, a support beyond the number of samples makes Newton's system singular, and
    // shrinks again only slowly. So only features whose excess pull per unit of norm reaches this
    // bar may enter.
    double entry_bar(Index support_size) const {
        const Index room = std::max((n_samples_ - support_size) / 2, 2 + n_samples_ / 64);
        if (set_.size() <= std::max(n_samples_, support_size + room) ||
            !set_.is_slight(penalty_.l2, 1e-6))
            return 0;
        std::vector<double> urges;
        for (Index slot = 0; slot < set_.size(); ++slot) {
            if (coef_[slot] != 0) continue;
            const double excess =
                penalty_.pull(loss_.correlation(slot)) - penalty_.l1 * set_.factors[slot];
            if (excess > 0) urges.push_back(excess / set_.norms[slot]);
        }
        if (length(urges) <= room) return 0;
        std::nth_element(urges.begin(), urges.begin() + room, urges.end(), std::greater<>());
        return urges[room] * (1 - 1e-9);  // a little lower, so that ties enter
    }

    Sweep sweep(bool only_zeros, double bar) {
        Sweep swept;
        for (Index slot = 0; slot < set_.size(); ++slot) {
            const double old = coef_[slot];
            if (old == 0 || !only_zeros) {
                const double factor = set_.factors[slot], square = set_.squares[slot];
                const double alone = loss_.correlation(slot) + square * old;
                const double excess = penalty_.pull(alone) - penalty_.l1 * factor;
                const double curvature = square + penalty_.l2 * factor;
                const bool stays = excess > (old == 0 ? bar * set_.norms[slot] : 0);
                coef_[slot] = stays ? std::copysign(excess, alone) / curvature : 0;
                if (const double step = coef_[slot] - old; step != 0) {
                    loss_.move(slot, step);
                    swept.gain += curvature * step * step / 2;
                    swept.entered += old == 0;
                }
            }
            swept.support_size += coef_[slot] != 0;
        }
        return swept;
    }

    // Takes Newton steps until one is whole. Each shortened one has dropped a feature.
    void polish(double reduction, bool cheap) {
        for (Index tries = cheap ? set_.size() : 2;; --tries) {
            job_.check();
            const Indices support = nonzero_rows(coef_);
            Vector force = Vector::Zero(set_.size());
            for (const Index slot : support) {
                const double held =
                    std::copysign(penalty_.l1, coef_[slot]) + penalty_.l2 * coef_[slot];
                force[slot] = loss_.correlation(slot) - set_.factors[slot] * held;
            }
            const bool whole =
                support.empty() ||
                advance(support, force, loss_.newton_step(support, force, penalty_.l2, reduction));
            residual_square_ = loss_.reset(coef_);
            if (whole || tries == 0 || loss_.exhausted()) return;
        }
    }

    // Moves by t * step, stopping at zero each coefficient that would change sign. It halves t
    // until that is better than stopping at the first zero. Returns whether t is 1.
    bool advance(const Indices& support, const Vector& force, const Vector& step) {
        const double energy = force.dot(step);  // also step'H step
        if (!(energy > 0 && std::isfinite(energy))) return true;
        Indices crossing;
        double first_zero = 1;
        for (const Index slot : support) {
            const bool kinked = penalty_.positive || penalty_.l1 * set_.factors[slot] > 0;
            if (!kinked || (coef_[slot] + step[slot]) * coef_[slot] > 0) continue;
            crossing.push_back(slot);
            first_zero = std::min(first_zero, -coef_[slot] / step[slot]);
        }
        const auto fall = [&](double t) { return (t - t * t / 2) * energy; };
        double t = 1;
        while (t > first_zero &&
               fall(t) - clipping_cost(crossing, force, step, t) < fall(first_zero))
            t = t > 1.0 / 64 ? std::max(t / 2, first_zero) : first_zero;
        for (const Index slot : crossing)
            if (-coef_[slot] / step[slot] <= t) coef_[slot] = kStopped;
        for (const Index slot : support)
            coef_[slot] = coef_[slot] == kStopped ? 0 : coef_[slot] + t * step[slot];
        return t == 1;
    }

    // How much higher the objective is after t * step + e than after t * step with the signs held,
    // where e takes the crossed coefficients back to zero.
    double clipping_cost(const Indices& crossing, const Vector& force, const Vector& step,
                         double t) const {
        Indices slots;
        std::vector<double> back;
        double cost = 0;
        for (const Index slot : crossing) {
            const double e = -(coef_[slot] + t * step[slot]);
            if (e * coef_[slot] <= 0) continue;
            slots.push_back(slot);
            back.push_back(e);
            cost += (penalty_.l2 * set_.factors[slot] * e / 2 - (1 - t) * force[slot]) * e;
        }
        return cost + loss_.curvature(slots, back) / 2;
    }

    // Up to this size an exact Newton step costs next to nothing.
    static constexpr Index kSmallSupport = 32;
    static constexpr double kStopped = std::numeric_limits<double>::infinity();
    Loss& loss_;
    const WorkingSet& set_;
    Penalty penalty_;
    Index n_samples_;
    double target_norm_;
    Vector& coef_;
    Job& job_;
    double residual_square_ = 0;
};

}  // namespace regulyn::enet
