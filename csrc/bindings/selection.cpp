#include <pybind11/stl.h>

#include "bindings/common.hpp"
#include "selection/select.hpp"

namespace regulyn {
namespace {

using namespace selection;
using Floats = Array<float>;
using Triple = std::array<float, 3>;

// A block of targets with what they share. Holding the arrays keeps their memory alive.
struct Problem {
    std::array<Index, kKinds + 1> first;
    Floats activity, interval, pushed, level, precision;
    Array<std::int32_t> candidates;
    Floats log_odds;

    Index n_targets() const { return candidates.shape(0); }
    Index n_candidates() const { return candidates.shape(1); }
    Study study() const { return {first, activity.data(), interval.data(), pushed.data()}; }
    Target target(Index i) const {
        return {level.data(i), precision.data(i), candidates.data(i), log_odds.data(i)};
    }
};

Floats fit_dynamics(const Problem& problem, const Triple& typical, const py::object& tick) {
    Floats fits({problem.n_targets(), Index{4}});
    auto out = fits.mutable_unchecked<2>();
    run_released(1, tick, [&](Job& job) {
        job.for_each(problem.n_targets(), [&](Index i, int) {
            const Study study = problem.study();
            const Target target = problem.target(i);
            const DynamicsFit fit(study, target, problem.n_candidates(),
                                  {typical[0], typical[1], typical[2]});
            out(i, 0) = fit.dynamics().decay;
            out(i, 1) = fit.dynamics().drift;
            out(i, 2) = fit.dynamics().start;
            out(i, 3) = fit.log_likelihood();
        });
    });
    return fits;
}

Floats prediction_errors(const Problem& problem, const Triple& typical,
                         const std::vector<float>& thresholds, const py::object& tick) {
    const Study study = problem.study();
    const Index m = problem.n_candidates(), n = study.size(kSeries);
    const Index rows = m * static_cast<Index>(thresholds.size()) + kExtraRows;
    Floats errors({problem.n_targets(), n, rows});
    float* out = errors.mutable_data();
    run_released(1, tick, [&](Job& job) {
        Workspace work;
        job.for_each(problem.n_targets(), [&](Index i, int) {
            fill_curves(study, problem.target(i), m, thresholds, work.design);
            SeriesFilter(study, problem.target(i), {typical[0], typical[1], typical[2]},
                         work.design, work.errors);
            Matrix::Map(out + i * n * rows, rows, n) = work.errors;
        });
    });
    return errors;
}

Floats select_regulators(const Problem& problem, const Triple& typical,
                         const std::vector<float>& thresholds, const Triple& weights, int n_sweeps,
                         std::uint64_t seed, std::uint64_t first_stream, const py::object& tick) {
    const Index m = problem.n_candidates();
    const Options options{m, thresholds, {typical[0], typical[1], typical[2]}, weights, n_sweeps};
    Floats results({Index{4}, Index{kKinds + 1}, problem.n_targets(), m});
    std::fill_n(results.mutable_data(), results.size(), 0.0f);
    auto out = results.mutable_unchecked<4>();
    run_released(1, tick, [&](Job& job) {
        Workspace work;
        job.for_each(problem.n_targets(), [&](Index i, int) {
            const Posteriors posteriors = selection::select(
                problem.study(), problem.target(i), options, Random(seed, first_stream + i), work);
            for (Index kind = 0; kind <= kKinds; ++kind) {
                if (!posteriors[kind]) continue;
                Vector::Map(&out(0, kind, i, 0), m) = posteriors[kind]->log_bayes_factor;
                Vector::Map(&out(1, kind, i, 0), m) = posteriors[kind]->coefficient;
                Vector::Map(&out(2, kind, i, 0), m) = posteriors[kind]->curve;
                Vector::Map(&out(3, kind, i, 0), m) = posteriors[kind]->variance;
            }
        });
    });
    return results;
}

}  // namespace

void bind_selection(py::module_ module) {
    py::class_<Problem>(module, "Problem", py::module_local())
        .def(py::init<std::array<Index, kKinds + 1>, Floats, Floats, Floats, Floats, Floats,
                      Array<std::int32_t>, Floats>())
        .def("fit_dynamics", &fit_dynamics)
        .def("prediction_errors", &prediction_errors)
        .def("select_regulators", &select_regulators);
}

}  // namespace regulyn
