#include "ocelot/records/json.h"

#include <nlohmann/json.hpp>

namespace ocelot {

std::string toText(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace ocelot
