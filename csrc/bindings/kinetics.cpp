#include "bindings/common.hpp"
#include "kinetics/integrate.hpp"

namespace regulyn {
namespace {

using Ints = Array<std::int32_t>;
using Floats = Array<float>;

Floats integrate(const Ints& first_input, const Ints& regulator, const Floats& log_threshold,
                 const Floats& hill, const Ints& closes, const Floats& levels, const Floats& decay,
                 const Floats& protein_decay, float noise, const Floats& start, const Floats& gain,
                 const Floats& push, const Floats& activity, float step, int steps_per_point,
                 int n_points, int pushed_points, std::uint64_t seed, int n_threads) {
    const kinetics::Circuit circuit{static_cast<std::size_t>(decay.size()),
                                    first_input.data(),
                                    regulator.data(),
                                    log_threshold.data(),
                                    hill.data(),
                                    closes.data(),
                                    levels.data(),
                                    decay.data(),
                                    protein_decay.data(),
                                    noise};
    const kinetics::Runs runs{static_cast<std::size_t>(start.shape(0)), start.data(), gain.data(),
                              push.data(), activity.data()};
    Floats course({start.shape(0), py::ssize_t{n_points}, decay.size()});
    float* out = course.mutable_data();
    run_released(n_threads, py::none(), [&](Job& job) {
        kinetics::integrate(circuit, runs, {step, steps_per_point, n_points, pushed_points}, seed,
                            out, job);
    });
    return course;
}

}  // namespace

void bind_kinetics(py::module_ module) {
    module.attr("MAX_MODULES") = kinetics::kMaxModules;
    module.def("integrate", &integrate);
}

}  // namespace regulyn
