#include "bindings/common.hpp"

namespace regulyn {

void bind_enet(py::module_) {}

}  // namespace regulyn
