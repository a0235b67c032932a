#pragma once

#include "command.hpp"
#include "heatfold/manifolds/sample.hpp"

namespace heatfold::cli {

/// The arguments of every command that draws a cloud, but for the number of points.
struct SampleInput {
  std::string shape;
  SampleOptions given;
  std::optional<double> radius;
  bool curved = false;

  void declare(Options& options, const std::string& shapes) {
    options.add("MANIFOLD", shape, shapes).required();
    options.add("--dim M", given.dimension, "Intrinsic dimension (default 2)");
    options.add("--radius R", radius, "Radius, or scale (default 1)");
    options.add("--uneven RATIO", given.uneven, "Highest density over lowest (default 1)");
    options.flag("--curved", curved, "Map each coordinate x to ρ(cos(x/ρ), sin(x/ρ))");
    options.add("--curve-radius RHO", given.curved, "ρ of --curved (default: the radius)");
    options.add("--ambient D", given.ambient, "Turn the cloud at random in D coordinates");
    options.add("--noise SIGMA", given.noise, "Gaussian noise on every coordinate");
    options.add("--seed S", given.seed, "Seed (default 0)");
  }

  SampleOptions options() const {
    SampleOptions result = given;
    result.radius = radius.value_or(1);
    if (curved && !result.curved) result.curved = result.radius;
    return result;
  }
};

}  // namespace heatfold::cli
