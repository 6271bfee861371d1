#include "bindings/common.hpp"

namespace regulyn {

void bind_ode(py::module_) {}

}  // namespace regulyn
