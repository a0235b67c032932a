#pragma once

#include <span>
#include <vector>

#include "heatfold/io/archive.hpp"

namespace heatfold {

/// Who is next to whom, in compressed rows. Every edge is listed from both of its ends.
struct Graph {
  std::vector<Node> offsets = {
      0};  ///< Node i's edges are numbers offsets[i] to offsets[i + 1] − 1.
  std::vector<Node> targets;

  Index size() const { return Index(offsets.size()) - 1; }
  std::span<const Node> neighbors(Index node) const {
    return {targets.data() + offsets[node], targets.data() + offsets[node + 1]};
  }

  /// Replaces `found` with the centre and whole rings around it, until it holds `count` nodes or
  /// the centre's whole piece. Only a ring many times too large is cut short.
  void rings(Node centre, Index count, std::vector<Node>& found) const;

  Archive save() const;
  static Graph load(const Archive& archive);
};

}  // namespace heatfold
