// Any number of starts descending side by side, and the choice of those that go on.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "ode/newton.hpp"

namespace regulyn::ode {

using Params = std::vector<double>;

template <class T>
class Field {
  public:
    Field(const Problem<T>& problem, const std::vector<Params>& starts, double damping, Job& job)
        : problem_(problem), newton_(problem, job), size_(starts.size()), packs_(empty_packs()) {
        for (std::size_t i = 0; i < packs_.size() * kLanes; ++i) {
            const Params& start = starts[std::min(i, size_ - 1)];
            for (std::size_t j = 0; j < start.size(); ++j)
                packs_[i / kLanes].params[j].set(lane(i), T(start[j]));
        }
        for (auto& pack : packs_) {
            pack.damping = T(damping);
            pack.moving = ~Lanes<T>();
            newton_.evaluate(pack);
        }
    }

    void descend(int n_steps) {
        for (auto& pack : packs_) newton_.descend(pack, n_steps);
    }

    // Keeps up to `count` starts: the most promising, but only one of those that have met.
    void prune(std::size_t count) {
        std::vector<std::size_t> kept;
        for (const std::size_t i : ranked([](const Pack<T>& pack) { return pack.promise; })) {
            if (std::none_of(kept.begin(), kept.end(), [&](std::size_t j) { return met(j, i); }))
                kept.push_back(i);
            if (kept.size() == count) break;
        }
        keep(kept);
    }

    // Keeps the `count` starts with the least error, best first.
    void keep_best(std::size_t count) {
        auto kept = ranked([](const Pack<T>& pack) { return pack.sse(); });
        kept.resize(std::min(count, size_));
        keep(kept);
    }

    std::vector<Params> params() const {
        std::vector<Params> result(size_);
        for (std::size_t i = 0; i < size_; ++i)
            for (int j = 0; j < problem_.n_params(); ++j) result[i].push_back(param(i, j));
        return result;
    }

    const Pack<T>& first_pack() const { return packs_.front(); }

  private:
    static constexpr std::size_t kLanes = Lanes<T>::kCount;
    // Under steady regulators decays z and 2 - z fit alike. A tie goes to the smaller, which
    // Heun's step integrates accurately.
    static constexpr double kMirrorHandicap = 1 + 1e-4;

    static int lane(std::size_t start) { return int(start % kLanes); }

    double param(std::size_t start, int j) const {
        return packs_[start / kLanes].params[j].get(lane(start));
    }

    // Whether two starts are so alike that they will end in the same minimum.
    bool met(std::size_t a, std::size_t b) const {
        constexpr double kRadius = 0.2;  // relative to the length of the coefficients
        const int by_decay = problem_.n_params() - 1;
        const double decay = param(a, by_decay), other = param(b, by_decay);
        if ((decay < 1) != (other < 1)) return false;
        // The linear model's other parameters follow from its decay.
        if (!problem_.model.sigmoid)
            return std::abs(decay - other) < 1.5 * kRadius * std::min(decay, 2 - decay);
        double distance = 0, length = 1;
        for (int j = 0; j < problem_.n_inputs(); ++j) {
            const double own = param(a, j), difference = own - param(b, j);
            distance += difference * difference;
            length += own * own;
        }
        return distance < kRadius * kRadius * length;
    }

    template <class Key>
    std::vector<std::size_t> ranked(Key key) const {
        std::vector<std::pair<double, std::size_t>> keyed;
        for (std::size_t i = 0; i < size_; ++i) {
            double value = key(packs_[i / kLanes]).get(lane(i));
            if (param(i, problem_.n_params() - 1) > 1) value *= kMirrorHandicap;
            keyed.emplace_back(std::isfinite(value) ? value : HUGE_VAL, i);
        }
        std::sort(keyed.begin(), keyed.end());
        std::vector<std::size_t> order;
        for (const auto& entry : keyed) order.push_back(entry.second);
        return order;
    }

    void keep(const std::vector<std::size_t>& starts) {
        size_ = starts.size();
        auto packs = empty_packs();
        for (std::size_t i = 0; i < packs.size() * kLanes; ++i) {
            const std::size_t from = starts[std::min(i, size_ - 1)];
            packs[i / kLanes].copy_lane(lane(i), packs_[from / kLanes], lane(from));
        }
        packs_ = std::move(packs);
    }

    // The lanes left over in the last pack will repeat the last start.
    std::vector<Pack<T>> empty_packs() const {
        return std::vector<Pack<T>>((size_ + kLanes - 1) / kLanes, Pack<T>(problem_.n_params()));
    }

    const Problem<T>& problem_;
    Newton<T> newton_;
    std::size_t size_;
    std::vector<Pack<T>> packs_;
};

}  // namespace regulyn::ode
