#include "heatfold/geometry/graph.hpp"

#include <algorithm>

namespace heatfold {

void Graph::rings(Node centre, Index count, std::vector<Node>& found) const {
  found.assign(1, centre);
  for (size_t done = 0; Index(found.size()) < count && done < found.size();) {
    for (const size_t ring_end = found.size(); done < ring_end; ++done) {
      for (const Node next : neighbors(found[done])) {
        // Counting, unlike finding, has no branch and so compiles to vector instructions.
        if (std::count(found.begin(), found.end(), next) == 0) found.push_back(next);
      }
      if (Index(found.size()) > 8 * count) return;
    }
  }
}

Archive Graph::save() const {
  Archive archive;
  archive.put("offsets", offsets);
  archive.put("targets", targets);
  return archive;
}

Graph Graph::load(const Archive& archive) {
  Graph graph{archive.get<std::vector<Node>>("offsets"), archive.get<std::vector<Node>>("targets")};
  Archive::require(!graph.offsets.empty() && graph.offsets.front() == 0 &&
                       std::is_sorted(graph.offsets.begin(), graph.offsets.end()) &&
                       size_t(graph.offsets.back()) == graph.targets.size(),
                   "graph offsets");
  Archive::require(std::all_of(graph.targets.begin(), graph.targets.end(),
                               [&](Node node) { return node >= 0 && node < graph.size(); }),
                   "graph targets");
  return graph;
}

}  // namespace heatfold
