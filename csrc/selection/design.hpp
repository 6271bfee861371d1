// One target's regression problem: its candidates' response curves, reduced to Gram matrices.
#pragma once

#include <Eigen/Core>
#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

namespace regulyn::selection {

using Eigen::Index;
using Vector = Eigen::ArrayXf;
using Matrix = Eigen::MatrixXf;  // a column per sample, or a Gram matrix

// Samples come in this order. Each kind has its own intercept and noise level.
enum Kind { kLabelled, kUnlabelled, kSeries, kKinds };

// What all targets share.
struct Study {
    std::array<Index, kKinds + 1> first;  // the first sample of each kind, then the total
    const float* activity;                // (regulators, samples), from 0 to about 1
    const float* interval;                // per sample: time since the last point, 0 at a start
    const float* pushed;                  // per sample: 1 if a hidden push may have acted until it

    Index size() const { return first[kKinds]; }
    Index size(Kind kind) const { return first[kind + 1] - first[kind]; }
};

struct Target {
    const float* level;      // per sample, in units of the gene's range
    const float* precision;  // per sample: 1 / noise variance; 0 leaves the sample out
    const std::int32_t* candidates;
    const float* log_odds;  // per candidate, a priori
};

// How a target follows its production rate. Variances are relative to the measurement noise.
struct Dynamics {
    float decay;
    float drift;  // stationary variance of intrinsic noise
    float start;  // variance of a series' first value around its steady state
};

// Rows of a design, counted from its end. The candidates' curves come before them.
constexpr Index kLevelRow = 1, kPushRow = 2, kConstantRow = 3, kExtraRows = 3;

// Row s * n_candidates + j holds candidate j seen through curve s: a Hill function with
// coefficient 3 and half effect near thresholds[s], or a straight line where that is 0.
inline void fill_curves(const Study& study, const Target& target, Index n_candidates,
                        const std::vector<float>& thresholds, Matrix& design) {
    const Index n = study.size(), m = n_candidates;
    const Index n_curves = static_cast<Index>(thresholds.size()) * m;
    design.resize(n_curves + kExtraRows, n);
    for (Index j = 0; j < m; ++j)
        design.row(j) = Eigen::RowVectorXf::Map(study.activity + target.candidates[j] * n, n);
    Vector cubed(m), origin;
    for (Index i = 0; i < n; ++i) {
        auto sample = design.col(i).array();
        cubed = sample.head(m).cube();
        for (Index s = static_cast<Index>(thresholds.size()) - 1; s >= 0; --s) {
            const float half = thresholds[s] * thresholds[s] * thresholds[s];
            if (half > 0)
                sample.segment(s * m, m) = (1 + half) * cubed / (half + cubed);
            else if (s > 0)
                sample.segment(s * m, m) = sample.head(m);
        }
        // The intercept absorbs any shift, and this one spares float32 a cancellation.
        if (i == 0) origin = sample.head(n_curves);
        sample.head(n_curves) -= origin;
        sample.tail<kExtraRows>() << 1, study.pushed[i], 0;
    }
}

// Sums of products of the whitened design's rows.
struct Moments {
    Matrix gram;
    float count = 0;
    float log_variance = 0;  // summed over the samples' prediction errors

    // Projects the constant row out of all others.
    void remove_intercept() {
        const Index constant = gram.rows() - kConstantRow;
        if (!(gram(constant, constant) > 0)) return;
        const Eigen::VectorXf sums = gram.col(constant) / std::sqrt(gram(constant, constant));
        gram.noalias() -= sums * sums.transpose();
        count -= 1;
    }
};

inline Matrix gram_of(const Eigen::Ref<const Matrix>& samples) {
    Matrix lower = Matrix::Zero(samples.rows(), samples.rows());
    if (samples.cols() > 0) lower.selfadjointView<Eigen::Lower>().rankUpdate(samples);
    return lower.selfadjointView<Eigen::Lower>();
}

// At a steady state the target equals its production rate. Overwrites those samples of `design`.
inline Moments steady_moments(const Study& study, const Target& target, Kind kind, Matrix& design) {
    Moments moments;
    for (Index i = study.first[kind]; i < study.first[kind + 1]; ++i) {
        design(design.rows() - kLevelRow, i) = target.level[i];
        design.col(i) *= std::sqrt(target.precision[i]);
        moments.count += target.precision[i] > 0;
    }
    moments.gram = gram_of(design.middleCols(study.first[kind], study.size(kind)));
    return moments;
}

// In a series, dx/dt = decay (production - x) + intrinsic noise, with the production linear between
// points. A Kalman filter turns the target and every curve into independent prediction errors.
class SeriesMoments {
  public:
    SeriesMoments(const Study& study, const Target& target, const Dynamics& dynamics,
                  const Matrix& design, Matrix& errors) {
        const Index rows = design.rows(), first = study.first[kSeries], n = study.size(kSeries);
        const auto intervals = Vector::Map(study.interval + first, n);
        // A copy, since Eigen orders the terms of a mapped sum by the alignment of their memory.
        const Vector precisions = Vector::Map(target.precision + first, n);
        const float noise = ((precisions > 0).count() + 1e-9f) / (precisions.sum() + 1e-9f);
        errors.resize(rows, n);
        pushes_ = Matrix::Zero(rows, (intervals == 0).count());
        Vector predicted(rows), variances = Vector::Ones(n);
        float variance = 0, interval = 0, kept = 0, late = 0;
        for (Index t = 0, series = -1; t < n; ++t) {
            const Index i = first + t;
            if (intervals[t] == 0) {
                ++series;
                predicted = design.col(i);
                variance = dynamics.start * noise;
            } else {
                if (intervals[t] != interval) {
                    interval = intervals[t];
                    const float elapsed = std::max(dynamics.decay * interval, 1e-9f);
                    kept = std::exp(-std::min(elapsed, 15.0f));
                    late = 1 + std::expm1(-elapsed) / elapsed;
                }
                // A push is constant over an interval, not linear.
                const float push = kept * predicted[rows - kPushRow] + (1 - kept) * study.pushed[i];
                predicted = kept * predicted + (1 - kept - late) * design.col(i - 1).array() +
                            late * design.col(i).array();
                predicted[rows - kPushRow] = push + 1e-12f;  // which never becomes subnormal
                variance = kept * kept * variance + (1 - kept * kept) * dynamics.drift * noise;
            }
            // The level's row is filtered negated, so that one update serves all rows.
            const float weight = precisions[t] / (1 + precisions[t] * variance);
            const float gain = variance * weight, scale = std::sqrt(weight);
            const float surprise = predicted[rows - kLevelRow] + target.level[i];
            errors.col(t) = scale * predicted;
            errors(rows - kLevelRow, t) = scale * surprise;
            pushes_.col(series) += (scale * predicted[rows - kPushRow]) * errors.col(t);
            predicted *= 1 - gain;
            predicted[rows - kLevelRow] -= gain * target.level[i];
            variance *= 1 - gain;
            if (weight > 0) variances[t] = 1 / weight;
        }
        for (auto push : pushes_.colwise()) push /= std::sqrt(push[rows - kPushRow] + 1e-6f);
        plain_ = {gram_of(errors), static_cast<float>((precisions > 0).count()),
                  variances.log().sum()};
    }

    // Column s is the design's component along series s's hidden push.
    const Matrix& pushes() const { return pushes_; }

    // trust[s], from 0 to 1, is the weight left to that component.
    Moments trusting(const Vector& trust) const {
        Moments moments = plain_;
        moments.gram -= gram_of(pushes_ * (1 - trust).sqrt().matrix().asDiagonal());
        moments.log_variance -= trust.log().sum();
        return moments;
    }

  private:
    Moments plain_;
    Matrix pushes_;
};

}  // namespace regulyn::selection
