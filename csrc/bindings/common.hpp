// What all bindings share. Arguments are checked in Python; the bindings only unwrap them.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>

#include "support/job.hpp"

namespace regulyn {

namespace py = pybind11;

template <class T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast>;

// Runs kernel(job) without the GIL. About 20 times a second the job looks for Ctrl-C and, unless
// `tick` is None, calls tick(finished tasks), which may raise to stop the kernel.
template <class Kernel>
auto run_released(int n_threads, const py::object& tick, Kernel&& kernel) {
    Job job(n_threads, [&tick](std::size_t finished) {
        const py::gil_scoped_acquire gil;
        if (PyErr_CheckSignals() != 0) throw py::error_already_set();
        if (!tick.is_none()) tick(finished);
    });
    const py::gil_scoped_release released;
    return kernel(job);
}

void bind_ode(py::module_ module);
void bind_enet(py::module_ module);
void bind_selection(py::module_ module);
void bind_kinetics(py::module_ module);

}  // namespace regulyn
