#include <cmath>
#include <nlohmann/json.hpp>

#include "summary.hpp"

namespace heatfold::cli {
namespace {

using Json = nlohmann::ordered_json;

struct ToJson {
  Json operator()(std::monostate /*nothing*/) const { return nullptr; }
  Json operator()(const auto& plain) const { return plain; }
  Json operator()(double number) const {
    if (std::isinf(number)) return number > 0 ? "inf" : "-inf";
    return number;
  }
  Json operator()(const Summary& summary) const {
    Json object = Json::object();
    for (const auto& [key, value] : summary.entries()) object[key] = std::visit(*this, value.held);
    return object;
  }
  Json operator()(const Summary::Value::List& list) const {
    Json array = Json::array();
    for (const auto& value : list) array.push_back(std::visit(*this, value.held));
    return array;
  }
};

}  // namespace

std::string Summary::json() const {
  Json object = ToJson()(*this);
  object["warnings"] = warnings_;
  return object.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace heatfold::cli
