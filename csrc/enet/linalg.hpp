// Array types, and the one matrix product that all heavy steps of the elastic net go through.
#pragma once

#include <Eigen/Core>
#include <type_traits>
#include <vector>

namespace regulyn::enet {

using Index = Eigen::Index;
using Indices = std::vector<Index>;
using Vector = Eigen::VectorXd;
using Matrix = Eigen::MatrixXd;
using FloatMatrix = Eigen::MatrixXf;

template <class T>
Index length(const std::vector<T>& items) {
    return static_cast<Index>(items.size());
}

// Rounds up to whole 512-bit vectors of doubles.
constexpr Index padded(Index count) { return (count + 7) / 8 * 8; }

// Room for a growing square matrix. An odd number of cache lines per column keeps its rows from
// competing for a few cache sets.
constexpr Index roomy(Index count) { return padded(count + count / 2 + 32) | 8; }

template <class T>
struct View {
    T* data;
    Index rows, cols, row_step, col_step;

    template <class Dense, class = std::enable_if_t<std::is_same_v<
                               typename std::decay_t<Dense>::Scalar, std::remove_const_t<T>>>>
    View(Dense&& dense)
        : data(dense.data()),
          rows(dense.rows()),
          cols(dense.cols()),
          row_step(dense.rowStride()),
          col_step(dense.colStride()) {}
};

// out += scale * left * right, where the columns of `out` and `left` are contiguous. With `picked`,
// row k of `right` multiplies column picked[k] of `left`.
//
// Most products here have a side of only 1 to 24, where BLAS and Eigen spend longer repacking the
// operands than multiplying them. This one reads them in place.
void multiply_add(View<double> out, double scale, View<const double> left, View<const double> right,
                  const Index* picked = nullptr);
void multiply_add(View<float> out, float scale, View<const float> left, View<const float> right);

// The positions of the rows that are not all zero.
template <class Dense>
Indices nonzero_rows(const Dense& values) {
    Indices rows;
    rows.reserve(values.rows());
    for (Index row = 0; row < values.rows(); ++row)
        if ((values.row(row).array() != 0).any()) rows.push_back(row);
    return rows;
}

// out -= columns * coefs, reading only the columns that have a coefficient. With `column_of`, row k
// of `coefs` belongs to column column_of[k].
template <class Dense>
void subtract_fit(View<double> out, const Matrix& columns, const Dense& coefs,
                  const Index* column_of = nullptr) {
    Indices used = nonzero_rows(coefs);
    Matrix packed(length(used), coefs.cols());
    for (Index c = 0; c < coefs.cols(); ++c)
        for (Index k = 0; k < length(used); ++k) packed(k, c) = coefs(used[k], c);
    if (column_of)
        for (Index& row : used) row = column_of[row];
    multiply_add(out, -1, columns, packed, used.data());
}

}  // namespace regulyn::enet
