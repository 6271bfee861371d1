#include "bindings/common.hpp"

namespace regulyn {

void bind_kinetics(py::module_) {}

}  // namespace regulyn
