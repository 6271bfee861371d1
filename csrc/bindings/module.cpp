// The extension module. setup.py names it after the instruction set that it is built for.
#include "bindings/common.hpp"

PYBIND11_MODULE(REGULYN_MODULE, module) {
    regulyn::bind_ode(module.def_submodule("ode"));
    regulyn::bind_enet(module.def_submodule("enet"));
    regulyn::bind_selection(module.def_submodule("selection"));
    regulyn::bind_kinetics(module.def_submodule("kinetics"));
}
