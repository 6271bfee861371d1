// Times the ODE kernel's inner evaluation, and the fastest that this CPU can multiply registers.
// Prints lanes, multiplications per point, ns per point, and ns per multiplication at best.
#include <chrono>
#include <cstdio>

#include "ode/integrator.hpp"

using namespace regulyn::ode;
using V = Lanes<float>;

// Counted in integrator.hpp, fused or not: the logistic, the best rate, the derivatives, [J r]'[J
// r].
constexpr int kProducts = 7 + 6 + 18 + 15;

template <class Body>
double least_nanoseconds(Body body) {
    double least = HUGE_VAL;
    for (int repeat = 0; repeat < 20000; ++repeat) {
        const auto start = std::chrono::steady_clock::now();
        body();
        const std::chrono::nanoseconds spent = std::chrono::steady_clock::now() - start;
        least = std::min(least, double(spent.count()));
    }
    return least;
}

int main() {
    constexpr int kPoints = 46 * 21, kChains = 12, kLinks = 4000;
    Problem<float> problem{{true, false, true}, 1, {}, {}};
    for (int n = 0; n < kPoints; ++n) {
        const bool first = n % 21 == 0;
        problem.nodes.push_back({float(1 + std::cos(n)), first ? 0 : 0.5f, 1, !first, first});
        problem.inputs.insert(problem.inputs.end(), {1, float(std::sin(n))});
    }
    regulyn::Job job(1);
    Integrator<float> integrator(problem, job);
    Point<float> point(4);
    point.params = {0.1f, 2.f, 1.f, 0.3f};
    const double evaluation = least_nanoseconds([&] { integrator.evaluate(point, true); });

    volatile float opaque = 0.5f;
    const double peak = least_nanoseconds([&] {
        V chains[kChains];
        const V factor = opaque;
        for (V& chain : chains) chain = opaque;
        for (int link = 0; link < kLinks; ++link)
            for (V& chain : chains) chain = mul_add(chain, factor, factor);
        for (const V chain : chains) opaque = any(chain < point.sse()) ? 0.5f : 0.25f;
    });
    std::printf("%d %d %g %g\n", V::kCount, kProducts, evaluation / kPoints,
                peak / (kChains * kLinks));
}
