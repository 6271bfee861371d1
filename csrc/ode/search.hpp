// The least-squares objective of an ODE model, and its minimum from random starts.
#pragma once

#include <cstdint>
#include <vector>

#include "ode/problem.hpp"
#include "support/job.hpp"

namespace regulyn::ode {

// Returns the sum of squared errors, and writes its gradient (n) and Hessian (n, n).
double objective(const Problem<double>& problem, const double* params, double* gradient,
                 double* hessian, Job& job);

// Starts compete in heats of this many. A heat is one task of the job.
constexpr std::size_t kHeat = 100;

struct Search {
    std::size_t restarts;
    std::uint64_t seed;  // start i draws from the random stream (seed, i) in every fit
    bool prune;          // take the shortcuts, or else only run each start to its end
};

struct Fit {
    std::vector<double> params;
    double sse;  // NaN if no series has two observed values of the target
    bool converged;
};

// `sets` has shape (n_sets, 1 + n_regulators): a target and its regulators, as genes of `courses`.
std::vector<Fit> fit(const Courses& courses, const std::int64_t* sets, std::size_t n_sets,
                     int n_regulators, Model model, Search search, Job& job);

}  // namespace regulyn::ode
