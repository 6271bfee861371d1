// Watches the features outside the working set: which of them a solution has overlooked, and which
// are about to enter.
#pragma once

#include <algorithm>
#include <functional>

#include "enet/gap.hpp"

namespace regulyn::enet {

class Outsiders {
  public:
    // A feature's urge is its pull over its factor: it enters when that exceeds l1.
    using Candidates = std::vector<std::pair<double, Index>>;  // urge, feature

    Outsiders(const Design& design, const Task& task, bool positive)
        : design_(design), task_(task), flip_(positive ? 1.f : -1.f) {
        const Index p = design.data.n_features;
        gains_.resize(p);
        latest_.resize(p);
        for (Index j = 0; j < p; ++j) {
            gains_[j] = gain(j);
            latest_[j] = float(design.correlations(j, task.target) / unit(j));
        }
        count_ = (gains_.array() > 0).count();
        earlier_ = latest_;
    }

    Index count() const { return count_; }
    bool contains(Index feature) const { return gains_[feature] > 0; }

    void remove(Index feature) {
        count_ -= contains(feature);
        gains_[feature] = 0;
    }
    void add(Index feature) {
        gains_[feature] = gain(feature);
        count_ += contains(feature);
    }

    // Looks at the residuals of solutions `coefs` (slots x alphas), at `alphas`.
    void screen(const Indices& features, const Matrix& coefs, const double* alphas,
                Columns& columns) {
        design_.screen(task_.target, features, coefs, columns, screen_);
        const Index last = coefs.cols() - 1, p = gains_.size();
        if (last > 0) {
            earlier_ = screen_.values.col(last / 2).head(p);
            earlier_alpha_ = alphas[last / 2];
        } else if (alphas[0] < latest_alpha_) {
            earlier_.swap(latest_);
            earlier_alpha_ = latest_alpha_;
        }
        latest_ = screen_.values.col(last).head(p);
        latest_alpha_ = alphas[last];
    }

    // The outsiders that may belong in any of the screened solutions, given each one's l1.
    Indices suspects(const Vector& l1) const {
        const double level = l1.maxCoeff();
        Eigen::ArrayXf worst = Eigen::ArrayXf::Zero(gains_.size());
        for (Index c = 0; c < l1.size(); ++c) {
            const float* values = &screen_.values(0, c);
            const float error = float(screen_.errors[c]);
            const float lift = float(kRoundUp * (l1[c] < level ? level / l1[c] : 1));
            for (Index j = 0; j < worst.size(); ++j)
                worst[j] = std::max(worst[j], (pull(values[j]) + error) * lift);
        }
        Indices found;
        for (const auto& [urge, j] : above(level, [&](Index j) { return worst[j]; }))
            found.push_back(j);
        return found;
    }

    // Adds to the gap of a screened solution every suspect that may belong in it, at the largest
    // pull that rounding allows, and returns them.
    Candidates charge(const Indices& suspects, Index solution, double l1, Gap& gap) const {
        Candidates found;
        for (const Index j : suspects) {
            const double urge =
                (pull(screen_.values(j, solution)) + screen_.errors[solution]) * gains_[j];
            if (!(urge > l1)) continue;
            found.emplace_back(urge, j);
            gap.add(urge * task_.factors[j], 0, task_.factors[j], design_.scales[j]);
        }
        return found;
    }

    // The outsiders whose urge will exceed `level` at `alpha`, if it keeps its trend.
    Candidates forecast(double alpha, double level) const {
        const float ahead = steps_to(alpha);
        return above(level, [=](Index j) { return projected(j, ahead); });
    }

    // The same urge for one feature, inside or outside.
    double forecast_of(Index feature, double alpha) const {
        return projected(feature, steps_to(alpha)) * gain(feature);
    }

    // The urge that only `limit` of more candidates exceed.
    static double urge_beyond(Candidates candidates, Index limit) {
        const auto place = candidates.begin() + limit;
        std::nth_element(candidates.begin(), place, candidates.end(), std::greater<>());
        return place->first;
    }

    // Keeps the `limit` strongest, in order of feature.
    static void keep_strongest(Candidates& candidates, Index limit) {
        if (length(candidates) <= limit) return;
        const auto end = candidates.begin() + limit;
        std::nth_element(candidates.begin(), end, candidates.end(), std::greater<>());
        candidates.erase(end, candidates.end());
        std::sort(candidates.begin(), candidates.end(),
                  [](const auto& a, const auto& b) { return a.second < b.second; });
    }

  private:
    // What 1 stands for in a screen.
    double unit(Index j) const { return design_.scales[j] * design_.target_norms[task_.target]; }

    // From a screen's value to an urge; zero for features that are never screened.
    double gain(Index j) const {
        return design_.squares[j] > 0 && task_.factors[j] > 0 ? unit(j) / task_.factors[j] : 0;
    }

    float pull(float value) const { return std::max(value, flip_ * value); }

    float steps_to(double alpha) const {
        if (!(earlier_alpha_ > latest_alpha_)) return 0;
        return float(
            std::clamp((latest_alpha_ - alpha) / (earlier_alpha_ - latest_alpha_), 0., 8.));
    }

    float projected(Index j, float ahead) const {
        return pull(latest_[j] + ahead * (latest_[j] - earlier_[j]));
    }

    // Few features qualify, so each stretch is first counted by a loop that vectorises.
    template <class Pull>
    Candidates above(double level, Pull&& pull_of) const {
        Candidates found;
        for (Index first = 0; first < gains_.size(); first += kStretch) {
            const Index last = std::min(first + kStretch, gains_.size());
            Index count = 0;
            for (Index j = first; j < last; ++j) count += pull_of(j) * gains_[j] > level;
            for (Index j = first; count > 0 && j < last; ++j)
                if (const double urge = pull_of(j) * gains_[j]; urge > level)
                    found.emplace_back(urge, j);
        }
        return found;
    }

    static constexpr Index kStretch = 64;
    static constexpr double kRoundUp = 1 + 1e-6;  // covers a few single-precision operations
    const Design& design_;
    const Task& task_;
    float flip_;
    Vector gains_;
    Index count_;
    Screen screen_;
    Eigen::VectorXf latest_, earlier_;  // screens at two alphas, which give the trend
    double latest_alpha_ = 0, earlier_alpha_ = 0;
};

}  // namespace regulyn::enet
