// The squared error on the working set, the few features that the solver is looking at.
#pragma once

#include <algorithm>
#include <cmath>

#include "enet/design.hpp"

namespace regulyn::enet {

// Vectors "by slot" have an element for each feature of the working set.
struct WorkingSet {
    Indices features;
    std::vector<double> factors, squares, norms;

    Index size() const { return length(features); }

    // Whether a ridge penalty is at most `share` of the typical feature's square.
    bool is_slight(double l2, double share) const {
        return l2 * Vector::Map(factors.data(), size()).sum() <=
               share * Vector::Map(squares.data(), size()).sum();
    }

    // Replaces a slot's feature, or adds the next slot.
    void put(Index slot, Index feature, double factor, double square) {
        if (slot == size()) {
            features.emplace_back();
            for (auto* values : {&factors, &squares, &norms}) values->emplace_back();
        }
        features[slot] = feature;
        factors[slot] = factor;
        squares[slot] = square;
        norms[slot] = std::sqrt(square);
    }
};

// A feature costs factor * (l1 |b| + l2 b^2 / 2).
struct Penalty {
    double l1, l2;
    bool positive;

    // The part of a correlation that can move a coefficient away from zero.
    double pull(double correlation) const { return positive ? correlation : std::abs(correlation); }
};

class Loss {
  public:
    virtual ~Loss() = default;

    // Catches up with changes to the working set. `reuse` is the number of alphas still to come.
    virtual void prepare(Index reuse) = 0;

    // Sets the residual r = y - X coef afresh, and returns |r|^2.
    virtual double reset(const Vector& coef) = 0;

    // The same to within a few roundings, for a guess that lies about `ahead` steps beyond the last
    // two solutions. It may then take much less work.
    virtual double reset_to_guess(const Vector& coef, double /*ahead*/) { return reset(coef); }

    // x'r, for one slot or for all.
    virtual double correlation(Index slot) const = 0;
    virtual const Vector& correlations() = 0;

    // r -= step * x
    virtual void move(Index slot, double step) = 0;

    // |X step|^2 for a step on some slots.
    virtual double curvature(const Indices& slots, const std::vector<double>& step) const = 0;

    // The number of sweeps that cost as much as a Newton step on a support of this size.
    virtual Index newton_price(Index support_size, double l2) const = 0;

    // Whether it has used up the work that it was allowed.
    virtual bool exhausted() const { return false; }

    // Solves (X'X + l2 diag(factors)) step = force on `support`, until the error has shrunk by
    // `reduction`. Both vectors are by slot.
    virtual Vector newton_step(const Indices& support, const Vector& force, double l2,
                               double reduction) = 0;
};

// Preconditioned conjugate gradients for H x = b. precondition(r) returns z = M^-1 r, and
// multiply(d, M d) returns H d. Every iterate has x'H x = x'b, which the line search relies on.
template <class Precondition, class Multiply>
Vector conjugate_gradients(Vector residual, double reduction, Index max_steps,
                           Precondition&& precondition, Multiply&& multiply) {
    Vector x = Vector::Zero(residual.size()), direction = x, scaled_direction = x;
    const double goal = reduction * reduction * residual.squaredNorm();
    double previous = 1;
    for (Index step = 0; step < max_steps; ++step) {
        const Vector z = precondition(residual);
        const double energy = residual.dot(z);
        direction = z + energy / previous * direction;
        scaled_direction = residual + energy / previous * scaled_direction;
        const Vector image = multiply(direction, scaled_direction);
        const double curvature = direction.dot(image);
        if (!(energy > 0 && curvature > 0)) break;
        x += energy / curvature * direction;
        residual -= energy / curvature * image;
        if (residual.squaredNorm() <= goal) break;
        previous = energy;
    }
    return x;
}

template <class Values>
Vector gather(const Values& by_slot, const Indices& slots) {
    Vector values(length(slots));
    for (Index k = 0; k < length(slots); ++k) values[k] = by_slot[slots[k]];
    return values;
}

inline Vector scatter(const Vector& values, const Indices& slots, Index n_slots) {
    Vector by_slot = Vector::Zero(n_slots);
    for (Index k = 0; k < length(slots); ++k) by_slot[slots[k]] = values[k];
    return by_slot;
}

}  // namespace regulyn::enet
