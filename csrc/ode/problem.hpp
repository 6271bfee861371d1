// Time series as the caller gives them, and laid out for the integrator.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace regulyn::ode {

// All series end to end. Times rise within a series; NaN is a missing value.
struct Courses {
    const double* times;         // (n_points)
    const std::int64_t* bounds;  // (n_series + 1): where each series begins
    const double* values;        // (genes, n_points)
    std::size_t n_series, n_points;

    const double* gene(std::int64_t index) const { return values + index * n_points; }
};

struct Model {
    bool sigmoid;   // else linear
    bool stepwise;  // restart at every observed value, not only at a series' first
    bool stiff;     // decay times the longest step may lie between 1 and 2, not only below 1
};

// A sampling time, or a point between two where a long interval is split.
template <class T>
struct Node {
    T observed;
    T half_step;  // half the step that leads here
    T next_step;
    bool scored;    // its error enters the objective
    bool restarts;  // the next step leaves from the observed value
};

// One target and its regulators. Parameters: a_0..a_k, then rate (sigmoid only), then decay.
template <class T>
struct Problem {
    Model model;
    int n_regulators;
    std::vector<Node<T>> nodes;
    std::vector<T> inputs;  // (nodes, 1 + n_regulators): 1, then the regulators' levels

    int n_inputs() const { return 1 + n_regulators; }
    int n_params() const { return n_inputs() + model.sigmoid + 1; }
};

// `genes` holds the target, then its regulators.
Problem<double> lay_out(const Courses& courses, const std::int64_t* genes, int n_regulators,
                        Model model);

// The change of units after which the longest step, the target's root mean square and each
// regulator's s.d. are 1, and the regulators' means 0. It makes the search blind to units.
class Units {
  public:
    explicit Units(const Problem<double>& problem);

    template <class T>
    Problem<T> standardize(const Problem<double>& problem) const;

    void restore(std::vector<double>& params, double& sse) const;

  private:
    Model model_;
    double time_ = 0, level_ = 0;
    std::vector<double> centers_, spreads_;  // by input
};

}  // namespace regulyn::ode
