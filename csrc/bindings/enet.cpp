#include <pybind11/eigen.h>
#include <pybind11/stl.h>

#include <optional>

#include "bindings/common.hpp"
#include "enet/problem.hpp"

namespace regulyn {
namespace {

using namespace enet;

// A Problem with the arrays that it reads in place.
struct BoundProblem {
    py::object arrays;
    std::unique_ptr<Problem> problem;
};

template <class T>
DenseInput strided(const py::array& x) {
    constexpr py::ssize_t size = sizeof(T);
    return Strided<T>{static_cast<const T*>(x.data()), x.strides(0) / size, x.strides(1) / size};
}

BoundProblem prepare(py::object arrays, Data data, Index n_paths, const py::object& tick) {
    auto problem = run_released(1, tick, [&](Job& job) {
        return std::make_unique<Problem>(std::move(data), n_paths, job);
    });
    return {std::move(arrays), std::move(problem)};
}

BoundProblem from_dense(const py::array& x, Matrix targets, Vector weights, bool intercept,
                        Index n_paths, const py::object& tick) {
    const DenseInput input = x.itemsize() == 4 ? strided<float>(x) : strided<double>(x);
    return prepare(x, {input, x.shape(1), std::move(targets), std::move(weights), intercept},
                   n_paths, tick);
}

BoundProblem from_sparse(const Array<double>& values, const Array<std::int32_t>& rows,
                         const Array<std::int64_t>& starts, Matrix targets, Vector weights,
                         bool intercept, Index n_paths, const py::object& tick) {
    const SparseInput input{values.data(), rows.data(), starts.data()};
    return prepare(py::make_tuple(values, rows, starts),
                   {input, starts.size() - 1, std::move(targets), std::move(weights), intercept},
                   n_paths, tick);
}

// Tasks in order of target, then l1_ratio. `factors` has one row, or one per target.
std::vector<Task> make_tasks(const Array<double>& l1_ratios, const Array<double>& alphas,
                             const Array<double>& factors,
                             const std::optional<Array<double>>& starts) {
    std::vector<Task> tasks;
    for (Index target = 0; target < alphas.shape(0); ++target)
        for (Index ratio = 0; ratio < alphas.shape(1); ++ratio)
            tasks.push_back({target, l1_ratios.at(target, ratio),
                             Vector::Map(alphas.data(target, ratio), alphas.shape(2)),
                             factors.data(factors.shape(0) == 1 ? 0 : target),
                             starts ? starts->data(target) : nullptr});
    return tasks;
}

Array<Index> as_array(const Indices& indices) {
    return Array<Index>(length(indices), indices.data());
}

Indices as_indices(const Array<Index>& array) {
    return {array.data(), array.data() + array.size()};
}

py::list fit(const BoundProblem& self, const Array<double>& l1_ratios, const Array<double>& alphas,
             const Array<double>& factors, const std::optional<Array<double>>& starts,
             double tolerance, int max_iterations, bool positive, int n_threads,
             const py::object& tick) {
    const auto tasks = make_tasks(l1_ratios, alphas, factors, starts);
    auto paths = run_released(n_threads, tick, [&](Job& job) {
        return self.problem->fit(tasks, {tolerance, max_iterations, positive}, job);
    });
    py::list results;
    for (Path& path : paths)
        results.append(py::make_tuple(as_array(path.features), std::move(path.coefs),
                                      std::move(path.intercepts), std::move(path.gaps),
                                      path.iterations, path.missed_gap));
    return results;
}

py::list validate(const BoundProblem& self, const Array<double>& l1_ratios,
                  const Array<double>& alphas, const Array<double>& factors,
                  const std::vector<std::pair<Array<Index>, Array<Index>>>& splits,
                  bool keep_predictions, double tolerance, int max_iterations, bool positive,
                  int n_threads, const py::object& tick) {
    const auto tasks = make_tasks(l1_ratios, alphas, factors, std::nullopt);
    std::vector<Fold> folds;
    for (const auto& [train, test] : splits) folds.push_back({as_indices(train), as_indices(test)});
    auto validations = run_released(n_threads, tick, [&](Job& job) {
        return self.problem->validate(tasks, folds, {tolerance, max_iterations, positive},
                                      keep_predictions, job);
    });
    py::list results;
    for (Validation& result : validations)
        results.append(py::make_tuple(std::move(result.errors), std::move(result.predictions),
                                      result.missed_gap));
    return results;
}

}  // namespace

void bind_enet(py::module_ module) {
    py::class_<BoundProblem>(module, "Problem", py::module_local())
        .def("correlations", [](const BoundProblem& self) { return self.problem->correlations(); })
        .def("finite", [](const BoundProblem& self) { return self.problem->finite(); })
        .def("fit", &fit)
        .def("validate", &validate);
    module.def("from_dense", &from_dense);
    module.def("from_sparse", &from_sparse);
}

}  // namespace regulyn
