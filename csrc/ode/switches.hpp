// The best on-off switch of a lone regulator: the limit of ever steeper sigmoids.
// There is a local minimum between any two observed levels, so random starts often miss the best.
// But for a given decay all thresholds can be compared in one sweep through the sorted levels.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include "ode/integrator.hpp"

namespace regulyn::ode {

class Switches {
  public:
    using V = Lanes<float>;

    explicit Switches(const Problem<float>& problem)
        : problem_(problem), terms_(problem.nodes.size()) {
        for (std::size_t n = 0; n < terms_.size(); ++n) sorted_.emplace_back(level(n), n);
        std::stable_sort(sorted_.begin(), sorted_.end(),
                         [](const auto& a, const auto& b) { return a.first < b.first; });
    }

    // Of the sigmoid that switches where the error is least; both 0 if the regulator is constant.
    struct Coefficients {
        V offset, slope;
    };

    Coefficients best(V decay) {
        project(decay);
        couple();
        Coefficients best;
        V most_explained;
        const auto sweep = [&](auto first, auto last, V Terms::* square_term) {
            V cross, square = 1e-30f;
            for (auto on = first, off = first + 1; off != last; ++on, ++off) {
                cross += terms_[on->second].cross;
                square += terms_[on->second].*square_term;
                const float gap = on->first - off->first;
                if (std::abs(gap) < kLeastGap) continue;
                const V explained = cross * cross / square, better = most_explained < explained;
                const float slope = kDriveAcrossGap / gap;
                most_explained = select(better, explained, most_explained);
                best.slope = select(better, slope, best.slope);
                best.offset = select(better, -slope * (on->first - gap / 2), best.offset);
            }
        };
        sweep(sorted_.begin(), sorted_.end(), &Terms::square_with_lower);
        sweep(sorted_.rbegin(), sorted_.rend(), &Terms::square_with_higher);
        return best;
    }

  private:
    static constexpr float kLeastGap = 1e-5f, kDriveAcrossGap = 4;
    // Nodes further apart count as independent, which keeps the cost linear in a long series.
    static constexpr std::size_t kReach = 64;

    // With production on at a set of nodes, x = free + rate sum(p_n), where p_n is the course after
    // a unit pulse at node n. The best rate lowers the error by cross^2 / square, where
    // cross = sum(p_n).(observed - free) and square = |sum(p_n)|^2.
    struct Terms {
        V keep, feed;  // the share of x and of a pulse that the next node receives
        V overlap;     // p_n's product with the course of a unit of x that arrives at n
        V cross;
        V square_with_lower, square_with_higher;  // what n adds once those levels are in the set
    };

    float level(std::size_t n) const { return problem_.inputs[2 * n + 1]; }

    // The terms of each node on its own, from one pass forward and one back.
    void project(V decay) {
        const auto& nodes = problem_.nodes;
        HeunStep<float> step;
        V free;
        for (std::size_t n = 0; n < nodes.size(); ++n) {
            step.update(nodes[n].next_step, decay);
            Terms& own = terms_[n];
            own.keep = nodes[n].restarts ? V() : step.keep;
            own.feed = mul_add(own.keep, nodes[n].half_step, step.feed);
            own.cross = nodes[n].scored ? nodes[n].observed - free : V();
            free = mul_add(step.keep, nodes[n].restarts ? V(nodes[n].observed) : free, 1e-30f);
        }
        V later_cross, later_square;  // of a unit of x that arrives at the next node
        for (std::size_t n = nodes.size(); n-- > 0;) {
            Terms& own = terms_[n];
            const float scored = nodes[n].scored, half = scored * nodes[n].half_step;
            const V error = own.cross, fed = own.feed * later_square;
            own.cross = mul_add(own.feed, later_cross, error * half);
            own.overlap = mul_add(own.keep, fed, half);
            own.square_with_lower = own.square_with_higher = mul_add(own.feed, fed, half * half);
            later_cross = mul_add(own.keep, later_cross, error);
            later_square = mul_add(own.keep * own.keep, later_square, scored);
        }
    }

    // Adds 2 p_m.p_n to whichever of two nodes enters the set second.
    void couple() {
        for (std::size_t n = 1; n < terms_.size(); ++n) {
            if (problem_.nodes[n].half_step == 0) continue;  // a series begins
            V reach = terms_[n].overlap * 2.f, lower, higher;
            for (std::size_t m = n; m-- > n - std::min(n, kReach);) {
                const V product = terms_[m].feed * reach;
                const V if_lower = product & (V(level(m)) <= V(level(n)));
                const V if_higher = product - if_lower;
                lower += if_lower, terms_[m].square_with_higher += if_lower;
                higher += if_higher, terms_[m].square_with_lower += if_higher;
                if (problem_.nodes[m].restarts) break;
                reach = reach * terms_[m].keep;
            }
            terms_[n].square_with_lower += lower;
            terms_[n].square_with_higher += higher;
        }
    }

    const Problem<float>& problem_;
    std::vector<Terms> terms_;
    std::vector<std::pair<float, std::size_t>> sorted_;  // level and node
};

}  // namespace regulyn::ode
