#include "enet/linalg.hpp"

#include <algorithm>

namespace regulyn::enet {
namespace {

namespace simd = Eigen::internal;

// A tile of 3 vectors by kTileColumns sums fills the vector registers.
#if defined(EIGEN_VECTORIZE_AVX512) || EIGEN_ARCH_ARM64
constexpr int kTileColumns = 8;
#else
constexpr int kTileColumns = 4;
#endif

template <class T>
struct Product {
    View<T> out;
    T scale;
    View<const T> left, right;
    const Index* picked;
    Index first = 0, last = 0;  // the range of the inner index

    template <class Packet, int Vectors, int Columns>
    void tile(Index row, Index col) const {
        constexpr int lanes = sizeof(Packet) / sizeof(T);
        Packet sums[Columns][Vectors];
        for (auto& column : sums)
            for (Packet& sum : column) sum = simd::pset1<Packet>(0);
        for (Index k = first; k < last; ++k) {
            const T* a = left.data + row + (picked ? picked[k] : k) * left.col_step;
            const T* b = right.data + k * right.row_step + col * right.col_step;
            Packet loaded[Vectors];
            for (int v = 0; v < Vectors; ++v) loaded[v] = simd::ploadu<Packet>(a + v * lanes);
            for (int c = 0; c < Columns; ++c) {
                const Packet factor = simd::pset1<Packet>(b[c * right.col_step]);
                for (int v = 0; v < Vectors; ++v)
                    sums[c][v] = simd::pmadd(loaded[v], factor, sums[c][v]);
            }
        }
        const Packet factor = simd::pset1<Packet>(scale);
        T* const corner = out.data + row + col * out.col_step;
        const Index step = out.col_step;
        for (int c = 0; c < Columns; ++c)
            for (int v = 0; v < Vectors; ++v) {
                T* to = corner + v * lanes + c * step;
                simd::pstoreu(to, simd::pmadd(sums[c][v], factor, simd::ploadu<Packet>(to)));
            }
    }

    template <class Packet, int Vectors, int Columns = kTileColumns>
    void strip(Index row, Index col = 0) const {
        for (; col + Columns <= out.cols; col += Columns) tile<Packet, Vectors, Columns>(row, col);
        if constexpr (Columns > 1) strip<Packet, Vectors, Columns / 2>(row, col);
    }

    void run() {
        using Packet = typename simd::packet_traits<T>::type;
        constexpr Index lanes = sizeof(Packet) / sizeof(T);
        // Long columns are streamed a few at a time, as many as the prefetchers can follow.
        const Index depth = picked ? 16 : right.rows;
        for (; first < right.rows; first = last) {
            last = std::min(first + depth, right.rows);
            Index row = 0;
            for (; row + 3 * lanes <= out.rows; row += 3 * lanes) strip<Packet, 3>(row);
            for (; row + 2 * lanes <= out.rows; row += 2 * lanes) strip<Packet, 2>(row);
            for (; row + lanes <= out.rows; row += lanes) strip<Packet, 1>(row);
            for (; row < out.rows; ++row) strip<T, 1>(row);
        }
    }
};

}  // namespace

void multiply_add(View<double> out, double scale, View<const double> left, View<const double> right,
                  const Index* picked) {
    Product<double>{out, scale, left, right, picked}.run();
}

void multiply_add(View<float> out, float scale, View<const float> left, View<const float> right) {
    Product<float>{out, scale, left, right, nullptr}.run();
}

}  // namespace regulyn::enet
