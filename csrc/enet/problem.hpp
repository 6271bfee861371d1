// The elastic net's inputs and outputs. For each target y and each alpha it minimises
//
//   sum_i w_i (y_i - b0 - x_i'b)^2 / (2 sum w)
//       + alpha sum_j factor_j (l1_ratio |b_j| + (1 - l1_ratio) b_j^2 / 2).
#pragma once

#include <cstdint>
#include <memory>
#include <variant>

#include "enet/linalg.hpp"
#include "support/job.hpp"

namespace regulyn::enet {

// The caller's arrays, which are read in place and never written.
template <class T>
struct Strided {
    const T* data;
    Index row_step, col_step;
};
using DenseInput = std::variant<Strided<double>, Strided<float>>;

struct SparseInput {  // compressed columns, without duplicate entries
    const double* values;
    const std::int32_t* rows;
    const std::int64_t* starts;
};

struct Data {
    std::variant<DenseInput, SparseInput> x;
    Index n_features;
    Matrix targets;  // samples x targets
    Vector weights;
    bool intercept;
};

// One path: a target with its penalties.
struct Task {
    Index target;
    double l1_ratio;
    Vector alphas;          // descending
    const double* factors;  // per feature; 0 is unpenalised, infinity excluded
    const double* start;    // per feature, or null for zeros
};

struct Settings {
    double tolerance;  // on the duality gap, relative to the objective
    int max_iterations;
    bool positive;
};

struct Path {
    Indices features;  // those with a coefficient at some alpha
    Matrix coefs;      // features x alphas
    Vector intercepts, gaps;
    std::vector<int> iterations;
    double missed_gap = 0;  // the largest gap above the tolerance, if any
};

struct Fold {
    Indices train, test;
};

struct Validation {
    Matrix errors;                    // alphas x folds: weighted mean squared error
    std::vector<Matrix> predictions;  // per fold, on request: ascending test rows x alphas
    double missed_gap = 0;
};

class Design;

// Data prepared once for any number of paths.
class Problem {
  public:
    // `n_paths` is the number of whole paths to come, folds included. It only steers speed.
    Problem(Data data, Index n_paths, Job& job);
    ~Problem();

    // Features x targets: the weighted mean of x_j y, after centring if there is an intercept.
    Matrix correlations() const;

    // False if the samples in use hold NaN, infinity or values whose squares overflow.
    bool finite() const;

    std::vector<Path> fit(const std::vector<Task>& tasks, const Settings& settings, Job& job) const;

    std::vector<Validation> validate(const std::vector<Task>& tasks, const std::vector<Fold>& folds,
                                     const Settings& settings, bool keep_predictions,
                                     Job& job) const;

  private:
    Data data_;
    std::unique_ptr<const Design> whole_;
};

}  // namespace regulyn::enet
