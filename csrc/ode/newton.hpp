// Damped Newton descent on a standardized problem, one start per lane.
#pragma once

#include <algorithm>
#include <limits>
#include <vector>

#include "ode/integrator.hpp"

namespace regulyn::ode {

// Heun's step is stable while decay times the step, here at most 1, is between 0 and 2.
constexpr double kLeastDecay = 1e-9;
constexpr double most_decay(Model model) { return model.stiff ? 2 - 1e-6 : 1; }

// Where the starts of one register stand.
template <class T>
struct Pack : Point<T> {
    using Point<T>::Point;

    Lanes<T> damping;
    Lanes<T> moving;   // a mask: the lane's start has not converged
    Lanes<T> promise;  // the objective that the next step is predicted to reach

    void copy_lane(int lane, const Pack& source, int source_lane) {
        const auto copy = [&](Lanes<T>& to, Lanes<T> from) { to.set(lane, from.get(source_lane)); };
        this->zip(source, copy);
        copy(damping, source.damping);
        copy(moving, source.moving);
    }
};

// In float it uses the Gauss-Newton matrix, which is cheap and safe far from a minimum; in double,
// the exact Hessian. A step is taken only if it lowers the objective.
template <class T>
class Newton {
  public:
    using V = Lanes<T>;

    Newton(const Problem<T>& problem, Job& job)
        : problem_(problem),
          integrator_(problem, job),
          n_(problem.n_params()),
          trial_(n_),
          factor_(at(n_, 0)),
          added_(n_),
          step_(n_) {}

    void evaluate(Point<T>& point) { integrator_.evaluate(point, true); }

    // Takes up to `n_steps` from an evaluated pack. A lane's path does not depend on the others.
    void descend(Pack<T>& pack, int n_steps) {
        const V floor = kEpsilon * kEpsilon * T(problem_.nodes.size());  // of rounding errors
        for (int taken = 0;; ++taken) {
            const V predicted = propose(pack);
            pack.promise = pack.sse() - (pack.moving & predicted);
            if (taken == n_steps || !any(pack.moving)) return;
            evaluate(trial_);

            const V gain = pack.sse() - trial_.sse(), better = pack.moving & (V() < gain);
            const V change =
                select(predicted * T(0.5) < gain, T(0.2), select(better, T(0.5), T(4)));
            pack.damping = clamp(pack.damping * change, kEpsilon, kMostDamping);
            pack.moving = pack.moving & ~(predicted <= mul_add(pack.sse(), kTolerance, floor));
            pack.zip(trial_, [&](V& held, V tried) { held = select(better, tried, held); });
        }
    }

  private:
    static constexpr bool kExact = Point<T>::kExact;
    static constexpr T kEpsilon = 8 * std::numeric_limits<T>::epsilon();
    static constexpr T kTolerance = T(kExact ? 1e-8 : 1e-5);  // on a step's relative gain
    static constexpr T kMostDamping = T(1e8);

    // Puts the damped Newton point into trial_ and returns the gain that it predicts.
    V propose(Pack<T>& pack) {
        for (;;) {
            const V indefinite = ~factorize(pack) & pack.moving & (pack.damping < kMostDamping);
            if (!any(indefinite)) break;
            pack.damping = select(indefinite, pack.damping * T(4), pack.damping);
        }

        // Decay is eliminated last, so clamping it leaves the best step for the rest.
        const V* gradient = &pack.gram[at(n_, 0)];
        const int by_decay = n_ - 1;
        for (int i = 0; i < n_; ++i) {
            step_[i] = -gradient[i];
            for (int j = 0; j < i; ++j) step_[i] -= factor_[at(i, j)] * step_[j];
        }
        V predicted;
        for (int i = by_decay; i >= 0; --i) {
            const V pivot = factor_[at(i, i)], pull = step_[i];
            V move = pull / pivot;
            if (i == by_decay) {
                const V decay = pack.params[i];
                trial_.params[i] =
                    clamp(decay + move, T(kLeastDecay), T(most_decay(problem_.model)));
                move = trial_.params[i] - decay;
            }
            predicted += move * (pull + pull - pivot * move);
            for (int j = i + 1; j < n_; ++j) move -= factor_[at(j, i)] * step_[j];
            if (i != by_decay) trial_.params[i] = pack.params[i] + move;
            predicted += added_[i] * move * move;
            step_[i] = move;
        }
        return predicted;
    }

    // What the damping adds to the diagonal.
    void damp(const Pack<T>& pack) {
        const int n_inputs = problem_.n_inputs(), by_decay = n_ - 1;
        const auto diagonal = [&](int i) { return pack.gram[at(i, i)]; };
        // Parameters that enter linearly need next to none.
        for (int i = 0; i < by_decay; ++i) added_[i] = diagonal(i) * T(1e-4);
        // The share of the objective restrains a parameter that has no effect where it stands.
        const V restraint = pack.sse() * T(0.01);
        added_[by_decay] = mul_add(diagonal(by_decay), T(0.1), restraint);
        if (problem_.model.sigmoid) {
            V trace;
            for (int i = 0; i < n_inputs; ++i) trace += diagonal(i);
            std::fill_n(added_.begin(), n_inputs, mul_add(trace, T(0.5) / T(n_inputs), restraint));
        }
        for (int i = 0; i < n_; ++i)
            added_[i] = mul_add(added_[i], pack.damping, mul_add(diagonal(i), kEpsilon, T(1e-30)));

        // A decay that presses on a bound is held there, whatever the curvature.
        const V decay = pack.params[by_decay], uphill = pack.gram[at(n_, by_decay)];
        const V held = ((decay <= T(kLeastDecay)) & (V() < uphill)) |
                       ((T(most_decay(problem_.model)) <= decay) & (uphill < V()));
        added_[by_decay] = select(held, T(1e20), added_[by_decay]);
    }

    // L D L' of the damped matrix, with D on the diagonal. Returns where it is positive definite.
    V factorize(const Pack<T>& pack) {
        damp(pack);
        V definite = ~V();
        for (int i = 0; i < n_; ++i) {
            V* const row = &factor_[at(i, 0)];
            for (int j = 0; j <= i; ++j) {
                row[j] = pack.gram[at(i, j)];
                if constexpr (kExact) row[j] += pack.curvature[at(i, j)];
            }
            row[i] += added_[i];
            for (int j = 0; j < i; ++j)
                for (int k = 0; k < j; ++k) row[j] -= row[k] * factor_[at(j, k)];
            for (int j = 0; j < i; ++j) {
                const V multiplier = row[j] / factor_[at(j, j)];
                row[i] -= multiplier * row[j];
                row[j] = multiplier;
            }
            definite = definite & (V() < row[i]);
        }
        return definite;
    }

    const Problem<T>& problem_;
    Integrator<T> integrator_;
    int n_;
    Point<T> trial_;
    std::vector<V> factor_, added_, step_;
};

}  // namespace regulyn::ode
