#include "heatfold/laplacian/sparse_cholesky.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "heatfold/core/limits.hpp"
#include "heatfold/core/parallel.hpp"
#include "heatfold/core/progress.hpp"
#include "laplacian/cholesky/column_group.hpp"
#include "laplacian/cholesky/frontal_matrix.hpp"

namespace heatfold {

/// PAPᵀ = LLᵀ
struct SparseCholesky::Factor {
  /// One domain's columns of L.
  struct Columns {
    std::vector<ColumnGroup> groups;
    Index entries = 0;
    Vector values;
    /// Where the domain's rows, halo included, start in a solve's workspace.
    Index offset = 0;
  };

  Factor(const SparseMatrix& matrix, std::shared_ptr<const Elimination> its_plan)
      : plan(std::move(its_plan)), columns(plan->patterns.size()) {
    double entries = 0;
    for (size_t d = 0; d < columns.size(); ++d) {
      const DomainPattern& pattern = plan->patterns[d];
      for (const Front& front : pattern.fronts) {
        each_group(pattern, front, [&](const ColumnGroup& group) {
          columns[d].groups.push_back(group);
          columns[d].entries += group.entries();
        });
      }
      entries += double(columns[d].entries);
      columns[d].offset = workspace;
      workspace += plan->tree.domains[d].size + Index(pattern.halo.size());
    }
    // The fronts that are open at one time take about half as much again.
    require_memory(12 * entries, "the sparse factor of this cloud");
    std::vector<FrontalMatrix> updates(columns.size());
    plan->tree.children_first([&](Node d) { updates[d] = eliminate(matrix, d, updates); });
  }

  /// Fills in a domain's columns, and returns its last front. Uses up its children's.
  FrontalMatrix eliminate(const SparseMatrix& matrix, Node d, std::vector<FrontalMatrix>& updates) {
    const ProgressListener unheard([](std::string_view, double) {});
    const Dissection& tree = plan->tree;
    const Dissection::Domain& domain = tree.domains[d];
    const DomainPattern& pattern = plan->patterns[d];
    columns[d].values.resize(columns[d].entries);
    double* values = columns[d].values.data();
    std::vector<FrontalMatrix> open(pattern.fronts.size());
    std::vector<Node> place(domain.size + pattern.halo.size());
    std::vector<Node> places;
    for (size_t f = 0; f < open.size(); ++f) {
      const Front& front = pattern.fronts[f];
      const std::span<const Node> rows = pattern.rows_of(front);
      FrontalMatrix& dense = open[f] = FrontalMatrix(front.height);
      for (Node i = 0; i < front.height; ++i) place[rows[i]] = i;
      for (Node j = 0; j < front.width; ++j) {
        const Node column = domain.first + rows[j];
        for (SparseMatrix::InnerIterator entry(matrix, tree.order[column]); entry; ++entry) {
          const Node rank = tree.rank[entry.index()];
          if (rank >= column) dense(place[plan->number_in(d, rank)], j) = entry.value();
        }
      }
      for (Node c = front.first_child; c >= 0; c = pattern.fronts[c].next_sibling) {
        places.clear();
        for (const Node row : pattern.rows_of(pattern.fronts[c]).subspan(pattern.fronts[c].width))
          places.push_back(place[row]);
        dense.add_update(std::exchange(open[c], {}), places);
      }
      for (const Node child : domain.children)
        dense.add_update(std::exchange(updates[child], {}), plan->patterns[child].in_parent);
      dense.eliminate(front.width);
      each_group(pattern, front, [&](const ColumnGroup& group) {
        const Node first = front.height - group.height;
        group.unrolled([&](auto width) {
          for (Node i = first; i < front.height; ++i) {
            for (Node c = 0; c < width; ++c) values[(i - first) * width + c] = dense(i, first + c);
          }
          for (Node c = 0; c < width; ++c) values[c * width + c] = 1 / values[c * width + c];
        });
        values += group.entries();
      });
    }
    return std::move(open.back());
  }

  /// Solves for W columns at once, which fills the vector registers and reads L only once. The
  /// result may take the place of the right sides.
  template <int W>
  void solve(const MatrixView& right_sides, Index first, Matrix& result) const {
    using Row = Eigen::Array<double, 1, W>;
    const ProgressListener unheard([](std::string_view, double) {});
    const Dissection& tree = plan->tree;
    std::vector<Row> all(workspace);
    const auto rows_of = [&](Node d) { return all.data() + columns[d].offset; };
    tree.children_first([&](Node d) {
      const Dissection::Domain& domain = tree.domains[d];
      Row* x = rows_of(d);
      for (Node i = 0; i < domain.size; ++i)
        x[i] = Row::Map(&right_sides.coeffRef(tree.order[domain.first + i], first));
      std::fill_n(x + domain.size, plan->patterns[d].halo.size(), Row::Zero());
      for (const Node child : domain.children) {
        const Row* halo = rows_of(child) + tree.domains[child].size;
        for (const Node row : plan->patterns[child].in_parent) x[row] += *halo++;
      }
      const double* values = columns[d].values.data();
      for (const ColumnGroup& group : columns[d].groups) {
        group.unrolled([&](auto size) { substitute_forward<size>(group, values, x); });
        values += group.entries();
      }
    });
    tree.parents_first([&](Node d) {
      const Dissection::Domain& domain = tree.domains[d];
      Row* x = rows_of(d);
      Row* halo = x + domain.size;
      for (const Node row : plan->patterns[d].in_parent) *halo++ = rows_of(domain.parent)[row];
      const double* values = columns[d].values.data() + columns[d].entries;
      for (size_t g = columns[d].groups.size(); g-- > 0;) {
        const ColumnGroup& group = columns[d].groups[g];
        values -= group.entries();
        group.unrolled([&](auto size) { substitute_backward<size>(group, values, x); });
      }
      for (Node i = 0; i < domain.size; ++i)
        Row::Map(&result(tree.order[domain.first + i], first)) = x[i];
    });
  }

  std::shared_ptr<const Elimination> plan;
  std::vector<Columns> columns;
  Index workspace = 0;
};

SparseCholesky::SparseCholesky(const SparseMatrix& matrix)
    : factor_(std::make_unique<Factor>(matrix, std::make_shared<Elimination>(matrix))) {}

SparseCholesky::SparseCholesky(const SparseMatrix& matrix, const SparseCholesky& same_pattern)
    : factor_(std::make_unique<Factor>(matrix, same_pattern.factor_->plan)) {}

SparseCholesky::~SparseCholesky() = default;

Matrix SparseCholesky::solve(const MatrixView& right_sides) const {
  constexpr int kWide = 16;
  Matrix result(right_sides.rows(), right_sides.cols());
  parallel_for(right_sides.cols(), kWide, [&](Index begin, Index end) {
    const Index width = end - begin;
    with_size_among<1, 4>(width == 1 ? 1 : (width + 3) / 4 * 4, FixedSize<kWide>(),
                          [&](auto lanes) {
                            if (width == lanes)
                              return factor_->solve<lanes>(right_sides, begin, result);
                            Matrix padded = Matrix::Zero(result.rows(), lanes);
                            padded.leftCols(width) = right_sides.middleCols(begin, width);
                            factor_->solve<lanes>(padded, 0, padded);
                            result.middleCols(begin, width) = padded.leftCols(width);
                          });
  });
  return result;
}

}  // namespace heatfold
