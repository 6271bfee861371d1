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
    Matrix activity(m, n);
    for (Index j = 0; j < m; ++j)
        activity.row(j) = Eigen::RowVectorXf::Map(study.activity + target.candidates[j] * n, n);
    // The intercept absorbs any shift, and starting from 0 spares float32 a cancellation.
    Vector origin = Vector::Zero(n_curves);
    const auto fill = [&](Index i) {
        const float* level = &activity(0, i);
        for (Index s = 0; s * m < n_curves; ++s) {
            const float half = thresholds[s] * thresholds[s] * thresholds[s];
            const float* shift = &origin[s * m];
            float* __restrict curve = &design(s * m, i);
            for (Index j = 0; j < m; ++j) {
                const float cubed = level[j] * level[j] * level[j];
                curve[j] = (half > 0 ? (1 + half) * cubed / (half + cubed) : level[j]) - shift[j];
            }
        }
        design.col(i).tail<kExtraRows>().setZero();
    };
    fill(0);
    origin = design.col(0).head(n_curves);
    for (Index i = 0; i < n; ++i) fill(i);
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
        design.col(i).tail<kExtraRows>() << 1, 0, target.level[i];
        design.col(i) *= std::sqrt(target.precision[i]);
        moments.count += target.precision[i] > 0;
    }
    moments.gram = gram_of(design.middleCols(study.first[kind], study.size(kind)));
    return moments;
}

// In a series, dx/dt = decay (production - x) + intrinsic noise, with the production linear between
// points. A Kalman filter turns the target and every curve into independent prediction errors.
class SeriesFilter {
  public:
    SeriesFilter(const Study& study, const Target& target, const Dynamics& dynamics,
                 const Matrix& design, Matrix& errors)
        : errors_(errors) {
        const Index rows = design.rows(), first = study.first[kSeries], n = study.size(kSeries);
        const auto intervals = Vector::Map(study.interval + first, n);
        // A copy, since Eigen orders the terms of a mapped sum by the alignment of their memory.
        const Vector precisions = Vector::Map(target.precision + first, n);
        const float noise = ((precisions > 0).count() + 1e-9f) / (precisions.sum() + 1e-9f);
        const Index n_curves = rows - kExtraRows;
        errors.resize(rows, n);
        pushes_ = Matrix::Zero(rows, (intervals == 0).count());
        Vector predicted = Vector::Zero(n_curves), variances = Vector::Ones(n);
        // The filter is linear, so the prediction splits into each row's part. The level's part is
        // what the target's own past contributes.
        float constant = 0, push = 0, level = 0, variance = 0;
        Step step;
        for (Index t = 0, series = -1; t < n; ++t) {
            const Index i = first + t;
            const bool starts = intervals[t] == 0;
            if (t == 0 || intervals[t] != intervals[t - 1])
                step = Step(dynamics.decay, intervals[t]);
            series += starts;
            constant = step.kept * constant + (1 - step.kept);
            push =
                step.kept * push + (1 - step.kept) * study.pushed[i] + 1e-12f;  // never subnormal
            level *= step.kept;
            variance =
                step.kept * step.kept * variance +
                (1 - step.kept * step.kept) * (starts ? dynamics.start : dynamics.drift) * noise;

            const float weight = precisions[t] / (1 + precisions[t] * variance);
            const float gain = variance * weight, scale = std::sqrt(weight);
            const float surprise = target.level[i] - level, along_push = weight * push;
            advance(n_curves, step, &design(0, starts ? i : i - 1), &design(0, i), scale,
                    along_push, 1 - gain, predicted.data(), &errors(0, t), &pushes_(0, series));
            const float extras[kExtraRows] = {constant, push, surprise};
            for (Index k = 0; k < kExtraRows; ++k) {
                errors(n_curves + k, t) = scale * extras[k];
                pushes_(n_curves + k, series) += along_push * extras[k];
            }
            constant *= 1 - gain;
            push *= 1 - gain;
            level += gain * surprise;
            variance *= 1 - gain;
            if (weight > 0) variances[t] = 1 / weight;
        }
        for (auto column : pushes_.colwise()) column /= std::sqrt(column[rows - kPushRow] + 1e-6f);
        count_ = static_cast<float>((precisions > 0).count());
        log_variance_ = variances.log().sum();
    }

    Moments moments() const { return {gram_of(errors_), count_, log_variance_}; }

    // Column s is the design's component along series s's hidden push.
    const Matrix& pushes() const { return pushes_; }

    // trust[s], from 0 to 1, is the weight left to that component.
    Moments trusting(const Vector& trust, Moments moments) const {
        moments.gram -= gram_of(pushes_ * (1 - trust).sqrt().matrix().asDiagonal());
        moments.log_variance -= trust.log().sum();
        return moments;
    }

  private:
    // x after an interval, as shares of x before it and of the production at its two ends.
    // A series starts, at interval 0, from its steady state.
    struct Step {
        float kept = 0, early = 0, late = 1;

        Step() = default;
        Step(float decay, float interval) {
            if (interval == 0) return;
            const float elapsed = std::max(decay * interval, 1e-9f);
            kept = std::exp(-std::min(elapsed, 15.0f));
            late = 1 + std::expm1(-elapsed) / elapsed;
            early = 1 - kept - late;
        }
    };

    // One fused pass over the curves; Eigen would spend longer aligning these short columns.
    static void advance(Index n_curves, const Step step, const float* before, const float* now,
                        float scale, float along_push, float remaining, float* __restrict predicted,
                        float* __restrict errors, float* __restrict pushes) {
        for (Index c = 0; c < n_curves; ++c) {
            const float value =
                step.kept * predicted[c] + step.early * before[c] + step.late * now[c];
            errors[c] = scale * value;
            pushes[c] += along_push * value;
            predicted[c] = remaining * value;
        }
    }

    const Matrix& errors_;
    float count_, log_variance_;
    Matrix pushes_;
};

}  // namespace regulyn::selection
