#include "heatfold/geometry/graph.hpp"

#include <algorithm>
#include <array>

namespace heatfold {

void Graph::rings(Node centre, Index count, std::vector<Node>& found) const {
  // A node's last place in `found`, by its low bits. It may be stale, or another node's.
  constexpr Node kSlots = 1024;
  thread_local std::array<std::uint32_t, kSlots> stored;
  std::uint32_t* places = stored.data();
  found.assign(1, centre);
  places[centre % kSlots] = 0;
  size_t size = 1;
  for (size_t done = 0; Index(size) < count && done < size;) {
    for (const size_t ring_end = size; done < ring_end && Index(size) <= 8 * count; ++done) {
      const std::span<const Node> around = neighbors(found[done]);
      if (found.size() < size + around.size()) found.resize(2 * (size + around.size()) + 64);
      for (const Node next : around) {
        std::uint32_t& place = places[std::uint32_t(next) % kSlots];
        const Node holder = found[std::min<size_t>(place, size - 1)];
        bool fresh = holder != next;
        if (int((holder ^ next) % kSlots == 0) + int(fresh) == 2) {
          fresh = std::count(found.data(), found.data() + size, next) == 0;
        }
        found[size] = next;
        place = fresh ? std::uint32_t(size) : place;
        size += size_t(fresh);
      }
    }
  }
  found.resize(size);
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
