#include "ode/search.hpp"

#include <algorithm>
#include <cmath>

#include "ode/field.hpp"
#include "ode/switches.hpp"
#include "support/random.hpp"

namespace regulyn::ode {
namespace {

// A heat in float: in each round all take up to `n_steps`, and `survivors` go on. After the last
// round the best few are finished in double.
struct Schedule {
    struct Round {
        int n_steps;
        std::size_t survivors;
    };
    std::vector<Round> rounds;
    int last_steps;
    std::size_t finalists;
};

Schedule schedule_for(const Problem<float>& problem, bool prune) {
    // Few points give a rugged objective, and steps that cost little.
    constexpr std::size_t kFewNodes = 300;
    if (!prune) return {{}, 200, kHeat};
    // Only decay enters nonlinearly, so a start's first proposal shows what it is worth.
    if (!problem.model.sigmoid) return {{{0, 16}}, 20, 1};
    if (problem.nodes.size() < kFewNodes) return {{{8, 64}, {12, 32}}, 40, 4};
    // The hard minima of one regulator are switches, and those are not left to chance.
    if (problem.n_regulators == 1) return {{{2, 24}, {3, 8}}, 20, 1};
    return {{{3, 48}, {4, 16}}, 20, 1};
}

double log_uniform(Random& random, double low, double high) {
    return low * std::pow(high / low, random.uniform());
}

// Parameters that enter linearly start at 0, since the first step solves for them.
Params draw_start(const Problem<float>& problem, Random random) {
    Params params(problem.n_params());
    // Decays z and 2 - z keep the same share of x per step, so minima come on both sides of 1.
    const double decay = log_uniform(random, 0.03, 1);
    params.back() = random.uniform() < 0.3 && problem.model.stiff ? 2 - decay : decay;
    if (!problem.model.sigmoid) return params;

    // A random direction and steepness, with the midpoint near an observed state.
    const int k = problem.n_regulators;
    const auto node = std::size_t(random.uniform() * double(problem.nodes.size()));
    const double steepness = log_uniform(random, 1, std::max(100.0 / std::max(k, 1), 15.0));
    double length = 0;
    for (int j = 1; j <= k; ++j) {
        params[j] = random.normal();
        length += params[j] * params[j];
    }
    params[0] = random.normal();
    for (int j = 1; j <= k; ++j) {
        params[j] *= steepness / std::sqrt(length);
        params[0] -= params[j] * problem.inputs[node * problem.n_inputs() + j];
    }
    return params;
}

// Adds the best switch at each of a range of decays.
void add_switches(const Problem<float>& problem, std::vector<Params>& starts, Job& job) {
    constexpr int kDecays = 16, kLanes = Lanes<float>::kCount;
    const int n_slow = problem.model.stiff ? 11 : kDecays;
    Switches switches(problem);
    for (int first = 0; first < kDecays; first += kLanes) {
        Lanes<float> decay;
        for (int lane = 0, i = first; lane < kLanes; ++lane, ++i) {
            const double slow = std::pow(0.005, (i % n_slow + 0.5) / n_slow);
            decay.set(lane, float(i < n_slow ? slow : 2 - slow));
        }
        const auto [offset, slope] = switches.best(decay);
        for (int lane = 0; lane < kLanes; ++lane)
            starts.push_back({offset.get(lane), slope.get(lane), 0, decay.get(lane)});
        job.check();
    }
}

Fit run_heat(const Problem<double>& problem, Search search, std::size_t heat, Job& job) {
    constexpr int kMostNewtonSteps = 100;
    if (problem.nodes.empty()) return {Params(problem.n_params(), NAN), NAN, false};
    const Units units(problem);
    const auto rough = units.standardize<float>(problem);
    const auto fine = units.standardize<double>(problem);
    const Schedule schedule = schedule_for(rough, search.prune);

    std::vector<Params> starts;
    for (std::size_t i = heat * kHeat; i < std::min((heat + 1) * kHeat, search.restarts); ++i)
        starts.push_back(draw_start(rough, Random(search.seed, i)));
    if (search.prune && heat == 0 && problem.model.sigmoid && problem.n_regulators == 1)
        add_switches(rough, starts, job);
    // The linear model's heavy damping holds decay still until the rest has been solved for.
    Field<float> field(rough, starts, problem.model.sigmoid ? 0.03 : 30, job);
    for (const auto round : schedule.rounds) {
        field.descend(round.n_steps);
        field.prune(round.survivors);
    }
    field.descend(schedule.last_steps);
    field.keep_best(schedule.finalists);

    Field<double> finalists(fine, field.params(), 1e-7, job);
    finalists.descend(kMostNewtonSteps);
    finalists.keep_best(1);
    const auto& winner = finalists.first_pack();
    Fit best{finalists.params().front(), winner.sse().get(0), !any(winner.moving)};
    units.restore(best.params, best.sse);
    return best;
}

}  // namespace

double objective(const Problem<double>& problem, const double* params, double* gradient,
                 double* hessian, Job& job) {
    const std::size_t n = problem.n_params();
    Point<double> point(problem.n_params());
    std::copy_n(params, n, point.params.begin());
    Integrator<double>(problem, job).evaluate(point, false);
    for (std::size_t i = 0; i < n; ++i) {
        gradient[i] = 2 * point.gram[at(n, i)].get(0);
        for (std::size_t j = 0; j <= i; ++j)
            hessian[i * n + j] = hessian[j * n + i] =
                2 * (point.gram[at(i, j)] + point.curvature[at(i, j)]).get(0);
    }
    return point.sse().get(0);
}

std::vector<Fit> fit(const Courses& courses, const std::int64_t* sets, std::size_t n_sets,
                     int n_regulators, Model model, Search search, Job& job) {
    const std::size_t n_heats = (search.restarts + kHeat - 1) / kHeat;
    std::vector<Fit> winners(n_sets * n_heats);
    job.for_each(winners.size(), [&](std::size_t task, int) {
        const std::int64_t* genes = sets + task / n_heats * (1 + n_regulators);
        winners[task] =
            run_heat(lay_out(courses, genes, n_regulators, model), search, task % n_heats, job);
    });

    std::vector<Fit> best;
    for (auto first = winners.begin(); first != winners.end(); first += n_heats)
        best.push_back(*std::min_element(first, first + n_heats,
                                         [](const Fit& a, const Fit& b) { return a.sse < b.sse; }));
    return best;
}

}  // namespace regulyn::ode
