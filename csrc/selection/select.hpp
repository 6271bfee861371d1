// Weighs one target's candidates on each kind of data alone, and on all kinds together.
#pragma once

#include <optional>

#include "selection/dynamics.hpp"
#include "selection/sampler.hpp"

namespace regulyn::selection {

struct Options {
    Index n_candidates;
    std::vector<float> thresholds;
    Dynamics typical;
    std::array<float, kKinds> weights;  // of each kind's likelihood, for the model's misfit
    int n_sweeps;
};

// Entry kKinds is for all data. Kinds without samples have no entry.
using Posteriors = std::array<std::optional<Posterior>, kKinds + 1>;

// Kept by a thread between targets.
struct Workspace {
    Matrix design, errors;
};

inline Posteriors select(const Study& study, const Target& target, const Options& options,
                         Random random, Workspace& work) {
    const Vector log_odds = Vector::Map(target.log_odds, options.n_candidates);
    fill_curves(study, target, options.n_candidates, options.thresholds, work.design);
    Posteriors posteriors;
    Moments all{Matrix::Zero(work.design.rows(), work.design.rows())};
    int n_kinds = 0;
    // Series come first: steady_moments overwrites the design.
    for (const Kind kind : {kSeries, kUnlabelled, kLabelled}) {
        if (study.size(kind) < 2) continue;
        Moments moments;
        if (kind == kSeries) {
            const DynamicsFit fit(study, target, options.n_candidates, options.typical);
            const SeriesFilter series(study, target, fit.dynamics(), work.design, work.errors);
            moments = series.trusting(fit.trust(), series.moments());
        } else {
            moments = steady_moments(study, target, kind, work.design);
        }
        moments.remove_intercept();
        const float weight = options.weights[kind];
        posteriors[kind] = Sampler(moments, log_odds, weight).run(options.n_sweeps, random);
        posteriors[kKinds] = posteriors[kind];
        all.gram += (weight / posteriors[kind]->variance) * moments.gram;
        all.count += weight * moments.count;
        ++n_kinds;
    }
    if (n_kinds > 1) posteriors[kKinds] = Sampler(all, log_odds, 1).run(options.n_sweeps, random);
    return posteriors;
}

}  // namespace regulyn::selection
