#include <algorithm>
#include <numeric>

#include "bindings/common.hpp"
#include "ode/search.hpp"

namespace regulyn {
namespace {

using Indices = Array<std::int64_t>;

ode::Courses unwrap(const Array<double>& times, const Indices& bounds,
                    const Array<double>& values) {
    return {times.data(), bounds.data(), values.data(), std::size_t(bounds.size() - 1),
            std::size_t(times.size())};
}

py::tuple objective(const Array<double>& times, const Indices& bounds, const Array<double>& values,
                    bool sigmoid, bool stepwise, const Array<double>& params) {
    const ode::Courses courses = unwrap(times, bounds, values);
    std::vector<std::int64_t> genes(values.shape(0));
    std::iota(genes.begin(), genes.end(), 0);
    Array<double> gradient(params.size()), hessian({params.size(), params.size()});
    double *const first = gradient.mutable_data(), *const second = hessian.mutable_data();
    const double sse = run_released(1, py::none(), [&](Job& job) {
        const auto problem =
            ode::lay_out(courses, genes.data(), int(genes.size()) - 1, {sigmoid, stepwise, true});
        return ode::objective(problem, params.data(), first, second, job);
    });
    return py::make_tuple(sse, gradient, hessian);
}

py::tuple fit(const Array<double>& times, const Indices& bounds, const Array<double>& values,
              bool sigmoid, bool stepwise, const Indices& sets, std::size_t restarts,
              std::uint64_t seed, bool prune, bool stiff, int n_threads, const py::object& tick) {
    const ode::Courses courses = unwrap(times, bounds, values);
    const py::ssize_t n_sets = sets.shape(0), n_regulators = sets.shape(1) - 1;
    const auto fits = run_released(n_threads, tick, [&](Job& job) {
        return ode::fit(courses, sets.data(), n_sets, int(n_regulators), {sigmoid, stepwise, stiff},
                        {restarts, seed, prune}, job);
    });
    Array<double> sse(n_sets), params({n_sets, n_regulators + 2 + sigmoid});
    Array<bool> converged(n_sets);
    for (py::ssize_t i = 0; i < n_sets; ++i) {
        sse.mutable_at(i) = fits[i].sse;
        converged.mutable_at(i) = fits[i].converged;
        std::copy(fits[i].params.begin(), fits[i].params.end(), params.mutable_data(i));
    }
    return py::make_tuple(sse, params, converged);
}

}  // namespace

void bind_ode(py::module_ module) {
    module.attr("HEAT") = ode::kHeat;
    module.def("objective", &objective);
    module.def("fit", &fit);
}

}  // namespace regulyn
