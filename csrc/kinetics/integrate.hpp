// Simulates transcription and translation in a network with Hill kinetics:
//
//   dx/dt = decay (gain f(y) - x),    dy/dt = protein_decay (x - y),
//
// plus chemical Langevin noise. A binding site is occupied with probability
// sigmoid(sum hill (log y - log threshold)) over the proteins that bind it together, a module is
// active when all its sites are, and f is the mean of a gene's table of levels over the states of
// its modules.
#pragma once

#include <Eigen/Core>
#include <array>
#include <cstdint>
#include <vector>

#include "support/job.hpp"
#include "support/random.hpp"

namespace regulyn::kinetics {

constexpr int kMaxModules = 4;
constexpr int kStates = 1 << kMaxModules;

// What an input completes; each implies those before it.
enum Closes : std::int32_t { kNothing, kSite, kModule };

struct Circuit {
    std::size_t n_genes;
    const std::int32_t* first_input;  // (genes + 1), into the next four
    const std::int32_t* regulator;
    const float* log_threshold;
    const float* hill;  // negative for a protein that blocks its module
    const std::int32_t* closes;
    const float* levels;  // (genes, kStates); bit m of the state is module m
    const float* decay;
    const float* protein_decay;
    float noise;  // s.d. of intrinsic noise at level 1
};

// Each array is (runs, genes).
struct Runs {
    std::size_t count;
    const float* start;
    const float* gain;
    const float* push;      // added to every level while the push lasts
    const float* activity;  // added to log y while the push lasts
};

struct Schedule {
    float step;
    int steps_per_point;
    int n_points;  // recorded after the start
    int pushed_points;
};

// Advances 16 runs at once, one per vector lane.
class Batch {
  public:
    static constexpr int kLanes = 16;

    Batch(const Circuit& circuit, const Runs& runs, std::size_t first_run, Random random)
        : circuit_(circuit),
          first_run_(first_run),
          n_runs_(std::min<std::size_t>(kLanes, runs.count - first_run)),
          x_(load(runs.start)),
          y_(x_),
          log_y_(x_),
          gain_(load(runs.gain)),
          push_(load(runs.push)),
          activity_(load(runs.activity)) {
        for (auto& state : shake_) state = static_cast<std::uint32_t>(random.bits()) | 1u;
    }

    // `out` is (runs, points, genes).
    void run(const Schedule& schedule, float* out, Job& job) {
        const std::size_t n = circuit_.n_genes;
        std::vector<float> kept(n), protein_kept(n);
        for (std::size_t g = 0; g < n; ++g) {
            kept[g] = std::exp(-circuit_.decay[g] * schedule.step);
            protein_kept[g] = std::exp(-circuit_.protein_decay[g] * schedule.step);
        }
        for (int point = 0; point < schedule.n_points; ++point) {
            const float pushed = point < schedule.pushed_points ? 1.0f : 0.0f;
            for (int step = 0; step < schedule.steps_per_point; ++step) {
                job.check();
                for (std::size_t g = 0; g < n; ++g)
                    log_y_[g] = (y_[g] + 1e-6f).log() + pushed * activity_[g];
                for (std::size_t g = 0; g < n; ++g) {
                    relax(x_[g], gain_[g] * production(g, pushed), kept[g]);
                    if (protein_kept[g] > 0)
                        relax(y_[g], x_[g], protein_kept[g]);
                    else
                        y_[g] = x_[g];
                }
            }
            for (std::size_t lane = 0; lane < n_runs_; ++lane)
                for (std::size_t g = 0; g < n; ++g)
                    out[((first_run_ + lane) * schedule.n_points + point) * n + g] = x_[g][lane];
        }
    }

  private:
    using Lanes = Eigen::Array<float, kLanes, 1>;

    std::vector<Lanes> load(const float* values) const {
        std::vector<Lanes> lanes(circuit_.n_genes, Lanes::Zero());
        for (std::size_t lane = 0; lane < n_runs_; ++lane)
            for (std::size_t g = 0; g < circuit_.n_genes; ++g)
                lanes[g][lane] = values[(first_run_ + lane) * circuit_.n_genes + g];
        return lanes;
    }

    Lanes production(std::size_t gene, float pushed) const {
        std::array<Lanes, kMaxModules> active;
        int n_modules = 0;
        Lanes affinity = Lanes::Zero(), occupied = Lanes::Ones();
        for (auto i = circuit_.first_input[gene]; i < circuit_.first_input[gene + 1]; ++i) {
            affinity +=
                circuit_.hill[i] * (log_y_[circuit_.regulator[i]] - circuit_.log_threshold[i]);
            if (circuit_.closes[i] < kSite) continue;
            occupied /= 1 + (-affinity).max(-15.0f).min(15.0f).exp();
            occupied = occupied.max(1e-12f);  // keeps products clear of slow subnormal numbers
            affinity.setZero();
            if (circuit_.closes[i] < kModule) continue;
            active[n_modules++] = occupied;
            occupied.setOnes();
        }
        std::array<Lanes, kStates> level;
        for (int state = 0; state < 1 << n_modules; ++state) {
            const float resting = circuit_.levels[gene * kStates + state];
            level[state] = (resting + pushed * push_[gene]).max(1e-3f).min(1.0f);
        }
        for (int m = n_modules - 1; m >= 0; --m)
            for (int state = 0; state < 1 << m; ++state)
                level[state] += active[m] * (level[state + (1 << m)] - level[state]);
        return level[0];
    }

    // The exact step of an Ornstein-Uhlenbeck process toward `goal`.
    void relax(Lanes& value, const Lanes& goal, float kept) {
        const Lanes variance = (0.5f * (1 - kept * kept)) * (value + goal) + 1e-12f;
        value = goal + kept * (value - goal);
        if (circuit_.noise > 0) value += circuit_.noise * variance.sqrt() * unit_noise();
        value = value.max(1e-9f);
    }

    // Triangular with variance 1; summed over steps it is as good as normal, at a tenth of the
    // cost.
    Lanes unit_noise() {
        Lanes noise;
        for (int lane = 0; lane < kLanes; ++lane) {
            std::uint32_t& s = shake_[lane];  // xorshift32 (Marsaglia 2003)
            s ^= s << 13;
            s ^= s >> 17;
            s ^= s << 5;
            noise[lane] = static_cast<float>(static_cast<int>((s >> 16) + (s & 0xffff)) - 65535);
        }
        return noise * (2.4494897f / 65536);
    }

    const Circuit& circuit_;
    std::size_t first_run_, n_runs_;
    std::vector<Lanes> x_, y_, log_y_, gain_, push_, activity_;
    std::array<std::uint32_t, kLanes> shake_;
};

inline void integrate(const Circuit& circuit, const Runs& runs, const Schedule& schedule,
                      std::uint64_t seed, float* out, Job& job) {
    job.for_each((runs.count + Batch::kLanes - 1) / Batch::kLanes, [&](std::size_t batch, int) {
        Batch(circuit, runs, batch * Batch::kLanes, Random(seed, batch)).run(schedule, out, job);
    });
}

}  // namespace regulyn::kinetics
