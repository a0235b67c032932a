// Any archive must be refused, or load as a model or spectrum that can be evaluated.
#include <zlib.h>

#include <cstdint>
#include <cstring>

#include "heatfold/core/error.hpp"
#include "heatfold/regression/model.hpp"

namespace {

using namespace heatfold;

/// With the right checksum, so that mutations reach the loaders.
std::string sealed(const std::uint8_t* data, size_t size) {
  std::string bytes(data, data + size);
  const auto checksum = std::uint32_t(crc32(0, data, size - 4));
  std::memcpy(&bytes[size - 4], &checksum, 4);
  return bytes;
}

/// Two unit vectors, which lie on a sphere and near the seeds' clouds.
Matrix probes(Index dimension) {
  constexpr Index kWidest = 64;
  if (dimension > kWidest) throw InputError("too wide to be worth the time");
  return Matrix::Identity(2, dimension);
}

void use_model(const std::string& bytes) {
  const Model model = Model::load(Archive::from_bytes(bytes, "model"));
  const Prediction found =
      model.evaluate(probes(model.ambient_dimension()), {true, true, true, true, true, true});
  if (model.is_classifier()) model.probabilities_of_scores(found.values);
}

void use_spectrum(const std::string& bytes) {
  const auto spectrum = load_spectrum(Archive::from_bytes(bytes, "spectrum"));
  const Matrix points = probes(spectrum->ambient_dimension());
  spectrum->kernel(Vector::Ones(std::min<Index>(spectrum->levels(), 20)), points, points);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, size_t size) {
  constexpr size_t kKindOffset = 20;
  if (size <= kKindOffset) return 0;
  try {
    (data[kKindOffset] == 'm' ? use_model : use_spectrum)(sealed(data, size));
  } catch (const InputError&) {
    return 0;
  } catch (const NumericalError&) {
    return 0;
  }
  return 0;
}
