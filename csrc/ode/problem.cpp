#include "ode/problem.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace regulyn::ode {
namespace {

// An interval takes as many equal steps as this length fits into it. It is the shortest interval,
// unless that would multiply the work by more than kMostSplits.
double shortest_step(const Courses& courses) {
    constexpr double kMostSplits = 8;
    double shortest = std::numeric_limits<double>::infinity(), total = 0;
    for (std::size_t series = 0; series < courses.n_series; ++series) {
        for (auto point = courses.bounds[series] + 1; point < courses.bounds[series + 1]; ++point) {
            const double interval = courses.times[point] - courses.times[point - 1];
            shortest = std::min(shortest, interval);
            total += interval;
        }
    }
    return std::max(shortest, total / double(courses.n_points - courses.n_series) / kMostSplits);
}

// Gaps are bridged by straight lines and the ends held level. A series that lacks the gene
// altogether takes its mean over the others.
std::vector<double> fill_gaps(const Courses& courses, const double* measured) {
    std::vector<double> levels(measured, measured + courses.n_points);
    if (std::none_of(levels.begin(), levels.end(), [](double x) { return std::isnan(x); }))
        return levels;
    double sum = 0, count = 0;
    for (const double level : levels)
        if (!std::isnan(level)) sum += level, ++count;

    const double* times = courses.times;
    for (std::size_t series = 0; series < courses.n_series; ++series) {
        const auto begin = courses.bounds[series], end = courses.bounds[series + 1];
        auto gap = begin;
        for (auto point = begin; point < end; ++point) {
            if (std::isnan(levels[point])) continue;
            const auto left = gap > begin ? gap - 1 : point;
            const double slope =
                left < point ? (levels[point] - levels[left]) / (times[point] - times[left]) : 0;
            for (; gap < point; ++gap)
                levels[gap] = levels[left] + slope * (times[gap] - times[left]);
            gap = point + 1;
        }
        const double last = gap > begin ? levels[gap - 1] : sum / std::max(count, 1.0);
        std::fill(levels.begin() + gap, levels.begin() + end, last);
    }
    return levels;
}

// The root mean square of term(0..count-1), without overflow or underflow; 1 in place of 0.
template <class Term>
double magnitude(std::size_t count, Term term) {
    double largest = 0, squares = 0;
    for (std::size_t i = 0; i < count; ++i) largest = std::max(largest, std::abs(term(i)));
    if (largest < std::numeric_limits<double>::min()) return 1;
    const double shrink = 1 / largest;
    for (std::size_t i = 0; i < count; ++i) squares += (term(i) * shrink) * (term(i) * shrink);
    return largest * std::sqrt(squares / double(count));
}

}  // namespace

Problem<double> lay_out(const Courses& courses, const std::int64_t* genes, int n_regulators,
                        Model model) {
    constexpr double kRounding = 1e-6;  // so that 0.3 / 0.1 counts as 3
    const double* target = courses.gene(genes[0]);
    const double shortest = shortest_step(courses);
    std::vector<std::vector<double>> regulators;
    for (int j = 1; j <= n_regulators; ++j)
        regulators.push_back(fill_gaps(courses, courses.gene(genes[j])));

    Problem<double> problem{model, n_regulators, {}, {}};
    problem.nodes.reserve(courses.n_points);
    problem.inputs.reserve(courses.n_points * problem.n_inputs());
    // Adds the node that lies the share `back` of an interval before a sampling point.
    const auto add = [&](Node<double> node, std::int64_t point, double back) {
        problem.nodes.push_back(node);
        problem.inputs.push_back(1);
        for (const auto& u : regulators)
            problem.inputs.push_back(back > 0 ? u[point] + back * (u[point - 1] - u[point])
                                              : u[point]);
    };

    for (std::size_t series = 0; series < courses.n_series; ++series) {
        auto first = courses.bounds[series], last = courses.bounds[series + 1] - 1;
        while (first < last && std::isnan(target[first])) ++first;
        while (first < last && std::isnan(target[last])) --last;
        if (first >= last) continue;
        add({target[first], 0, 0, false, true}, first, 0);
        for (auto point = first + 1; point <= last; ++point) {
            const double interval = courses.times[point] - courses.times[point - 1];
            const auto n_steps =
                std::max<std::int64_t>(1, std::int64_t(interval / shortest + kRounding));
            const double step = interval / double(n_steps);
            for (auto left = n_steps - 1; left >= 0; --left) {
                const bool scored = left == 0 && !std::isnan(target[point]);
                problem.nodes.back().next_step = step;
                add({scored ? target[point] : 0, step / 2, step, scored, scored && model.stepwise},
                    point, double(left) / double(n_steps));
            }
        }
    }
    return problem;
}

Units::Units(const Problem<double>& problem)
    : model_(problem.model), centers_(problem.n_inputs(), 0), spreads_(problem.n_inputs(), 1) {
    const auto& nodes = problem.nodes;
    for (const auto& node : nodes) time_ = std::max(time_, node.next_step);
    level_ = magnitude(nodes.size(), [&](std::size_t n) { return nodes[n].observed; });
    for (int j = 1; j < problem.n_inputs(); ++j) {
        const auto input = [&](std::size_t n) { return problem.inputs[n * centers_.size() + j]; };
        double excess = 0;  // over the first value, so that a constant centres to exactly 0
        for (std::size_t n = 0; n < nodes.size(); ++n) excess += input(n) - input(0);
        centers_[j] = input(0) + excess / double(nodes.size());
        spreads_[j] =
            magnitude(nodes.size(), [&](std::size_t n) { return input(n) - centers_[j]; });
    }
}

template <class T>
Problem<T> Units::standardize(const Problem<double>& problem) const {
    Problem<T> result{model_, problem.n_regulators, {}, std::vector<T>(problem.inputs.size())};
    result.nodes.reserve(problem.nodes.size());
    for (const auto& node : problem.nodes)
        result.nodes.push_back({T(node.observed / level_), T(node.half_step / time_),
                                T(node.next_step / time_), node.scored, node.restarts});
    for (std::size_t j = 0; j < centers_.size(); ++j)
        for (std::size_t i = j; i < problem.inputs.size(); i += centers_.size())
            result.inputs[i] = T((problem.inputs[i] - centers_[j]) / spreads_[j]);
    return result;
}

template Problem<float> Units::standardize(const Problem<double>&) const;
template Problem<double> Units::standardize(const Problem<double>&) const;

void Units::restore(std::vector<double>& params, double& sse) const {
    const std::size_t n_inputs = centers_.size();
    for (std::size_t j = 1; j < n_inputs; ++j) {
        params[j] /= spreads_[j];
        params[0] -= params[j] * centers_[j];
    }
    for (std::size_t j = model_.sigmoid ? n_inputs : 0; j + 1 < params.size(); ++j)
        params[j] *= level_ / time_;
    params.back() /= time_;
    sse *= level_ * level_;
}

}  // namespace regulyn::ode
