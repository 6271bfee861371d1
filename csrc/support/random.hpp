// Random streams keyed by (seed, stream), so that results do not depend on which thread runs a
// task.
#pragma once

#include <cmath>
#include <cstdint>

namespace regulyn {

// SplitMix64 (Steele, Lea and Flood 2014). The standard library's distributions are avoided because
// their output differs between implementations.
class Random {
  public:
    Random(std::uint64_t seed, std::uint64_t stream) : state_(mix(mix(seed + kStep) ^ stream)) {}

    std::uint64_t bits() { return mix(state_ += kStep); }

    // In (0, 1).
    double uniform() { return (static_cast<double>(bits() >> 12) + 0.5) * 0x1p-52; }

    double normal() {
        const double radius = std::sqrt(-2 * std::log(uniform()));
        return radius * std::cos(6.283185307179586 * uniform());
    }

  private:
    static constexpr std::uint64_t kStep = 0x9e3779b97f4a7c15;

    static std::uint64_t mix(std::uint64_t z) {
        z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
        z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
        return z ^ (z >> 31);
    }

    std::uint64_t state_;
};

}  // namespace regulyn
