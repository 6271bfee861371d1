#include "bindings/common.hpp"

namespace regulyn {

void bind_selection(py::module_) {}

}  // namespace regulyn
