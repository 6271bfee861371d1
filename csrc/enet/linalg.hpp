// Array types, and the one matrix product that all heavy steps of the elastic net go through.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <type_traits>
#include <vector>

namespace regulyn::enet {

using Index = Eigen::Index;
using Indices = std::vector<Index>;
using Vector = Eigen::VectorXd;
using Matrix = Eigen::MatrixXd;
using FloatMatrix = Eigen::MatrixXf;

// A vector register of doubles, and as many of them as can be transposed in place.
namespace simd = Eigen::internal;
using Packet = simd::packet_traits<double>::type;
constexpr Index kLanes = sizeof(Packet) / sizeof(double);
#ifdef __GNUC__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wignored-attributes"  // as in Eigen's own use of this type
#endif
using Square = simd::PacketBlock<Packet, kLanes>;
#ifdef __GNUC__
#pragma GCC diagnostic pop
#endif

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

    View block(Index row, Index col, Index height, Index width) const {
        View part = *this;
        part.data += row * row_step + col * col_step;
        part.rows = height;
        part.cols = width;
        return part;
    }
};

// out += scale * left * right, where the columns of `out` and `left` are contiguous. With `picked`,
// row k of `right` multiplies column picked[k] of `left`.
//
// Most products here have a side of only 1 to 24, where BLAS and Eigen spend longer repacking the
// operands than multiplying them. This one reads them in place.
void multiply_add(View<double> out, double scale, View<const double> left, View<const double> right,
                  const Index* picked = nullptr);
void multiply_add(View<float> out, float scale, View<const float> left, View<const float> right,
                  const Index* picked = nullptr);

// With `picked`, from 8 to this many terms are summed before they are added to `out`.
constexpr Index kPickedDepth = 16;

// The left side of a large product, copied so that the rows of each register tile are adjacent.
// With at most kRows by kDepth values it stays in the second-level cache, and the right side is
// read from memory only once.
class Packed {
  public:
    static constexpr Index kRows = 96, kDepth = 192;

    // Takes `count` rows, each contiguous and `depth` long, a multiple of 8. Row i starts at
    // start(i).
    template <class Start>
    void assign(Index count, Index depth, Start&& start) {
        reshape(count, depth);
        for (Index top = 0; top < count; top += kTile) {
            double* to = &values_(0, top / kTile * depth);
            for (Index i = 0; i < kTile; i += kLanes)
                for (Index k = 0; k < depth; k += kLanes) {
                    Square square;
                    for (Index c = 0; c < kLanes; ++c)
                        square.packet[c] =
                            simd::ploadu<Packet>(start(std::min(top + i + c, count - 1)) + k);
                    simd::ptranspose(square);
                    for (Index c = 0; c < kLanes; ++c)
                        simd::pstoreu(to + (k + c) * kTile + i, square.packet[c]);
                }
        }
    }

    // The same where a row's values are `step` apart, and the rows of whole tiles are adjacent.
    template <class Start>
    void assign_adjacent(Index count, Index depth, Index step, Start&& start) {
        reshape(count, depth);
        for (Index top = 0; top < count; top += kTile)
            values_.middleCols(top / kTile * depth, depth) =
                Tiles::Map(start(top), kTile, depth, Eigen::OuterStride<>(step));
    }

    // out += scale * this * right, for the first out.rows rows. If `diagonal` is given, row i needs
    // only the columns up to i + diagonal.
    void multiply_add(View<double> out, double scale, View<const double> right,
                      Index diagonal = kEverywhere) const;

  private:
    static constexpr Index kTile = 3 * kLanes;
    static constexpr Index kEverywhere = Index{1} << 30;
    using Tiles = Eigen::Matrix<double, kTile, Eigen::Dynamic>;

    void reshape(Index count, Index depth) {
        values_.resize(kTile, (count + kTile - 1) / kTile * depth);
        depth_ = depth;
    }

    Tiles values_;
    Index depth_ = 0;
};

// Asks for large pages under a new array, which saves most of the cost of first touching it.
void prefer_large_pages(void* start, std::size_t bytes);

// Resizes without keeping or setting the values.
template <class Dense>
void allocate(Dense& array, Index rows, Index cols) {
    array.resize(rows, cols);
    prefer_large_pages(array.data(), array.size() * sizeof(typename Dense::Scalar));
}

// The positions of the rows that are not all zero.
template <class Dense>
Indices nonzero_rows(const Dense& values) {
    Indices rows(values.rows());
    Index count = 0;
    for (Index row = 0; row < values.rows(); ++row) {
        rows[count] = row;
        count += values.cols() == 1 ? values(row, 0) != 0 : (values.row(row).array() != 0).any();
    }
    rows.resize(count);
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
