// Learns a target's time scale, intrinsic noise and hidden pushes from its leading candidates.
#pragma once

#include <Eigen/Cholesky>

#include "selection/design.hpp"

namespace regulyn::selection {

class DynamicsFit {
  public:
    // Climbs the marginal likelihood from `typical`, which is also the centre of a weak prior.
    DynamicsFit(const Study& study, const Target& target, Index n_candidates,
                const Dynamics& typical)
        : study_(study), target_(target), typical_(typical), dynamics_(typical) {
        const Index m = std::min(n_candidates, kLeaders);
        fill_curves(study, target, m, {0.0f, 0.25f}, design_);
        const Vector chance = 1 / (1 + (-Vector::Map(target.log_odds, m).max(-8.0f)).exp());
        ridge_ = (8 / chance.square()).replicate(2, 1);

        learn_trust();
        best_ = score(dynamics_);
        climb(&Dynamics::start, 30.0f, 0.01f, 1e4f);
        climb(&Dynamics::decay, 1.5f, 1e-4f, 30.0f);
        climb(&Dynamics::drift, 4.0f, 0.01f, 100.0f);
        climb(&Dynamics::decay, 1.5f, 1e-4f, 30.0f);
        learn_trust();
    }

    const Dynamics& dynamics() const { return dynamics_; }
    const Vector& trust() const { return trust_; }
    float log_likelihood() const { return best_; }

  private:
    static constexpr Index kLeaders = 8;

    struct Ridge {
        Eigen::VectorXf residual;  // weights of the design's rows that give the residual
        float variance;
        float log_likelihood;
    };

    Ridge solve(const Moments& moments) const {
        const Index k = ridge_.size() + 1, level = moments.gram.rows() - kLevelRow;
        Eigen::MatrixXd normal = moments.gram.topLeftCorner(k, k).cast<double>();
        normal.diagonal() *= 1 + 1e-5;  // above float32's rounding, so it stays positive definite
        normal.diagonal().head(k - 1) += ridge_.matrix().cast<double>();
        normal(k - 1, k - 1) += 1;
        const Eigen::VectorXd products = moments.gram.col(level).head(k).cast<double>();
        const Eigen::LLT<Eigen::MatrixXd> factor(normal);
        const Eigen::VectorXd coefficients = factor.solve(products);
        const double rss = std::max(moments.gram(level, level) - coefficients.dot(products), 0.0);
        const double variance = (rss + 1) / (moments.count + 1);
        Ridge fit{Eigen::VectorXf::Unit(level + 1, level), static_cast<float>(variance), 0};
        fit.residual.head(k) = -coefficients.cast<float>();
        fit.log_likelihood =
            static_cast<float>(-0.5 * (moments.count * std::log(variance) + moments.log_variance) -
                               factor.matrixLLT().diagonal().array().log().sum());
        return fit;
    }

    // A series whose residual follows the push's shape loses that component, as under a t prior.
    void learn_trust() {
        const SeriesFilter series(study_, target_, dynamics_, design_, errors_);
        trust_ = Vector::Constant(series.pushes().cols(), 0.03f);
        const Moments moments = series.moments();
        for (int round = 0; round < 3; ++round) {
            const Ridge fit = solve(series.trusting(trust_, moments));
            const Vector push = series.pushes().transpose() * fit.residual;
            trust_ = (1.5f * fit.variance / (push.square() + 1e-9f)).min(1.0f).max(1e-4f);
        }
    }

    float score(const Dynamics& trial) {
        const SeriesFilter series(study_, target_, trial, design_, errors_);
        const float slower = std::log(trial.decay / typical_.decay) / 0.5f;
        const float noisier = std::log(trial.drift / typical_.drift) / 1.5f;
        return solve(series.trusting(trust_, series.moments())).log_likelihood -
               0.5f * (slower * slower + noisier * noisier);
    }

    void climb(float Dynamics::* setting, float step, float lowest, float highest) {
        for (const float factor : {step, 1 / step}) {
            const float before = best_;
            for (Dynamics trial = dynamics_;;) {
                trial.*setting *= factor;
                if (trial.*setting < lowest || trial.*setting > highest) break;
                const float value = score(trial);
                if (!(value > best_ + 0.2f)) break;
                best_ = value;
                dynamics_ = trial;
            }
            if (best_ > before) return;
        }
    }

    const Study& study_;
    const Target& target_;
    Dynamics typical_, dynamics_;
    Matrix design_, errors_;
    Vector ridge_, trust_;
    float best_ = 0;
};

}  // namespace regulyn::selection
