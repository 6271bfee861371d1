#include "enet/problem.hpp"

#include "enet/dense_design.hpp"
#include "enet/path.hpp"
#include "enet/sparse_design.hpp"

namespace regulyn::enet {
namespace {

// The weights of `rows`, counting repeats, and zero elsewhere.
Vector weights_of(const Indices& rows, const Data& data) {
    Vector weights = Vector::Zero(data.weights.size());
    for (const Index row : rows) weights[row] += data.weights[row];
    return weights;
}

std::unique_ptr<const Design> make_design(const Data& data, const Vector& weights, bool keep_gram,
                                          const Design* whole, Job& job) {
    if (std::holds_alternative<SparseInput>(data.x))
        return std::make_unique<SparseDesign>(data, weights, job);
    return std::make_unique<DenseDesign>(data, weights, keep_gram, whole, job);
}

// Fills in a fold's part of `result`, and returns the path's missed gap.
double test_path(const Design& design, const Sample& test, const Task& task,
                 const Settings& settings, Index fold, Validation& result, Scratch& scratch,
                 Job& job) {
    const Path path = PathSolver(design, task, settings, scratch, job).run();
    const Matrix fitted =
        design.predict(test.rows, path).array() + design.target_means[task.target];
    const Vector measured = gather(design.data.targets.col(task.target), test.rows);
    for (Index a = 0; a < fitted.cols(); ++a)
        result.errors(a, fold) = (fitted.col(a) - measured).cwiseProduct(test.roots).squaredNorm();
    if (!result.predictions.empty()) result.predictions[fold] = fitted;
    return path.missed_gap;
}

}  // namespace

Problem::Problem(Data data, Index n_paths, Job& job) : data_(std::move(data)) {
    const bool keep_gram = DenseDesign::gram_pays(data_.weights.size(), data_.n_features, n_paths);
    whole_ = make_design(data_, data_.weights, keep_gram, nullptr, job);
}

Problem::~Problem() = default;

Matrix Problem::correlations() const {
    return whole_->correlations.topLeftCorner(data_.n_features, data_.targets.cols());
}

bool Problem::finite() const {
    return whole_->squares.allFinite() && whole_->target_norms.allFinite();
}

std::vector<Path> Problem::fit(const std::vector<Task>& tasks, const Settings& settings,
                               Job& job) const {
    std::vector<Path> paths(tasks.size());
    std::vector<Scratch> scratch(job.n_threads());
    job.for_each(tasks.size(), [&](std::size_t task, int thread) {
        paths[task] = PathSolver(*whole_, tasks[task], settings, scratch[thread], job).run();
    });
    return paths;
}

std::vector<Validation> Problem::validate(const std::vector<Task>& tasks,
                                          const std::vector<Fold>& folds, const Settings& settings,
                                          bool keep_predictions, Job& job) const {
    const Index n_tasks = length(tasks), n_folds = length(folds);
    std::vector<Validation> results(tasks.size());
    for (Index task = 0; task < n_tasks; ++task) {
        results[task].errors.resize(tasks[task].alphas.size(), n_folds);
        if (keep_predictions) results[task].predictions.resize(n_folds);
    }
    // Only as many folds are in memory at once as it takes to keep the threads busy.
    const Index wave = (job.n_threads() + n_tasks - 1) / n_tasks;
    std::vector<Scratch> scratch(job.n_threads());
    Matrix missed(n_folds, n_tasks);
    for (Index first = 0; first < n_folds; first += wave) {
        std::vector<std::unique_ptr<const Design>> designs(std::min(wave, n_folds - first));
        job.for_each(designs.size(), [&](Index k, int) {
            designs[k] = make_design(data_, weights_of(folds[first + k].train, data_),
                                     whole_->gram() != nullptr, whole_.get(), job);
        });
        job.for_each(designs.size() * tasks.size(), [&](Index item, int thread) {
            const Index fold = first + item / n_tasks, task = item % n_tasks;
            missed(fold, task) =
                test_path(*designs[fold - first], Sample(weights_of(folds[fold].test, data_)),
                          tasks[task], settings, fold, results[task], scratch[thread], job);
        });
    }
    for (Index task = 0; task < n_tasks; ++task)
        results[task].missed_gap = missed.col(task).maxCoeff();
    return results;
}

}  // namespace regulyn::enet
