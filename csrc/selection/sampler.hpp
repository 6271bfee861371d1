// Bayesian choice of regulators by collapsed Gibbs sampling.
//
// The model has kSlots slots, each empty or holding one curve of one candidate. Coefficients and
// the noise variance are integrated out, and a slot is redrawn among all curves at once, so the
// chain swaps correlated candidates as easily as it adds one.
#pragma once

#include <algorithm>

#include "selection/design.hpp"
#include "support/random.hpp"

namespace regulyn::selection {

struct Posterior {
    Vector log_bayes_factor;  // per candidate: posterior log odds less prior log odds
    Vector coefficient;       // per candidate: its mean, given that the candidate regulates
    Vector curve;             // per candidate: the mean index of its curve
    float variance;           // of the residual
};

class Sampler {
  public:
    Sampler(const Moments& moments, const Vector& log_odds, float temper)
        : gram_(moments.gram),
          m_(log_odds.size()),
          n_curves_(gram_.rows() - kExtraRows),
          log_odds_(log_odds),
          curve_log_odds_(log_odds.replicate(n_curves_ / m_, 1) -
                          std::log(static_cast<float>(n_curves_ / m_))),
          diagonal_(gram_.diagonal().head(n_curves_).array().max(0.0f)),
          // A few unit pseudo-observations tie the variance to the known noise level.
          total_(std::max(gram_(gram_.rows() - kLevelRow, gram_.rows() - kLevelRow), 0.0f) + 4),
          count_(std::max(moments.count, 0.0f) + 4),
          temper_(temper),
          factor_(n_curves_, kSlots) {
        slots_.fill(kEmpty);
    }

    // Probabilities are Rao-Blackwellised: averages of each candidate's odds given the others.
    Posterior run(int n_sweeps, Random& random) {
        const int burn_in = std::max(n_sweeps / 8, 2);
        float variance = 0;
        rss_ = total_;
        for (int sweep = -burn_in; sweep < n_sweeps; ++sweep) {
            if (sweep <= 0) {
                ridge_ = rss_ / count_ / kCoefficientVariance;
                current_ = false;
                in_ = out_ = Vector::Constant(m_, 1e-12f);
                coefficient_ = curve_ = Vector::Zero(m_);
            }
            for (Index& slot : slots_) {
                if (slot != kEmpty) {
                    const Index leaving = slot % m_;
                    slot = kEmpty;
                    project();
                    record(leaving, 1);
                } else if (!current_) {
                    project();
                }
                slot = draw(random);
                current_ = slot == kEmpty;
            }
            if (!current_) project();
            record(0, m_);
            if (sweep >= 0) variance += rss_ / count_ / n_sweeps;
        }
        return {(in_ / out_).log() - log_odds_, coefficient_ / in_, curve_ / in_, variance};
    }

  private:
    static constexpr Index kSlots = 10, kEmpty = -1;
    static constexpr float kCoefficientVariance = 0.15f;  // in units of the target's range

    // Regresses the chosen curves out of all others, by a partial Cholesky factorisation, and finds
    // each one's odds of joining them.
    void project() {
        const float floor = ridge_;
        norm_ = diagonal_ * (1 + 1e-5f) + ridge_;
        product_ = gram_.col(gram_.rows() - kLevelRow).head(n_curves_);
        rss_ = total_;
        n_chosen_ = 0;
        for (const Index chosen : slots_) {
            if (chosen == kEmpty) continue;
            auto column = factor_.col(n_chosen_).array();
            const float scale = 1 / std::sqrt(norm_[chosen]);
            column = scale * gram_.col(chosen).head(n_curves_).array();
            for (Index k = 0; k < n_chosen_; ++k)
                column -= (scale * factor_(chosen, k)) * factor_.col(k).array();
            const float explained = scale * product_[chosen];
            product_ -= explained * column;
            norm_ = (norm_ - column.square()).max(floor);
            rss_ = std::max(rss_ - explained * explained, 1e-5f * total_);
            ++n_chosen_;
        }
        estimate_ = product_ / norm_;
        odds_ =
            curve_log_odds_ - 0.5f * (norm_ * (1 / ridge_)).log() -
            (0.5f * temper_ * count_) * (1 - estimate_ * product_ * (1 / rss_)).max(1e-5f).log();
        set_siblings(-1e30f);
        const float largest = std::max(odds_.maxCoeff(), 0.0f);
        odds_ = (odds_ - largest).max(-50.0f).exp();
        set_siblings(0);
        even_ = std::exp(-std::min(largest, 25.0f));
        sum_ = odds_.sum();
        current_ = true;
    }

    // A candidate enters through one curve at most.
    void set_siblings(float value) {
        for (const Index chosen : slots_)
            if (chosen != kEmpty)
                for (Index c = chosen % m_; c < n_curves_; c += m_) odds_[c] = value;
    }

    // With k others chosen, an empty slot weighs kSlots - k: this undoes the number of ways to fill
    // slots, and leaves independent prior odds for the candidates.
    Index draw(Random& random) const {
        const float empty = even_ * static_cast<float>(kSlots - n_chosen_);
        float rest = static_cast<float>(random.uniform()) * (sum_ + empty);
        if (rest < sum_)
            for (Index c = 0; c < n_curves_; ++c)
                if ((rest -= odds_[c]) < 0) return c;
        return kEmpty;
    }

    // Adds the conditional probabilities of `count` candidates; chosen ones add nothing.
    void record(Index first, Index count) {
        auto odds = scratch_.head(count), share = scratch_.tail(count);
        odds.setZero();
        for (Index c = first; c < n_curves_; c += m_) odds += odds_.segment(c, count);
        share = (odds > 0).select(1 / (odds + even_), 0.0f);
        in_.segment(first, count) += share * odds;
        out_.segment(first, count) += share * even_;
        for (Index c = first, s = 0; c < n_curves_; c += m_, ++s) {
            const auto chance = share * odds_.segment(c, count);
            coefficient_.segment(first, count) += chance * estimate_.segment(c, count);
            curve_.segment(first, count) += chance * static_cast<float>(s);
        }
    }

    const Matrix& gram_;
    const Index m_, n_curves_;
    const Vector log_odds_, curve_log_odds_, diagonal_;
    const float total_, count_, temper_;
    float ridge_ = 1;
    std::array<Index, kSlots> slots_;

    // The state of project(). Odds are scaled so that even_ stands for 1 to 1.
    bool current_ = false;
    Index n_chosen_ = 0;
    Matrix factor_;
    Vector norm_, product_, estimate_, odds_;
    float rss_ = 0, even_ = 1, sum_ = 0;

    Vector in_, out_, coefficient_, curve_, scratch_ = Vector(2 * m_);
};

}  // namespace regulyn::selection
