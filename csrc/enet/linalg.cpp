#include "enet/linalg.hpp"

#include <algorithm>
#include <cstdint>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace regulyn::enet {
namespace {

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

    template <class Lanes, int Vectors, int Columns>
    void tile(Index row, Index col) const {
        constexpr int lanes = sizeof(Lanes) / sizeof(T);
        Lanes sums[Columns][Vectors];
        for (auto& column : sums)
            for (Lanes& sum : column) sum = simd::pset1<Lanes>(0);
        for (Index k = first; k < last; ++k) {
            const T* a = left.data + row + (picked ? picked[k] : k) * left.col_step;
            const T* b = right.data + k * right.row_step + col * right.col_step;
            Lanes loaded[Vectors];
            for (int v = 0; v < Vectors; ++v) loaded[v] = simd::ploadu<Lanes>(a + v * lanes);
            for (int c = 0; c < Columns; ++c) {
                const Lanes factor = simd::pset1<Lanes>(b[c * right.col_step]);
                for (int v = 0; v < Vectors; ++v)
                    sums[c][v] = simd::pmadd(loaded[v], factor, sums[c][v]);
            }
        }
        const Lanes factor = simd::pset1<Lanes>(scale);
        T* const corner = out.data + row + col * out.col_step;
        const Index step = out.col_step;
        for (int c = 0; c < Columns; ++c)
            for (int v = 0; v < Vectors; ++v) {
                T* to = corner + v * lanes + c * step;
                simd::pstoreu(to, simd::pmadd(sums[c][v], factor, simd::ploadu<Lanes>(to)));
            }
    }

    template <class Lanes, int Vectors, int Columns = kTileColumns>
    void strip(Index row, Index col = 0) const {
        for (; col + Columns <= out.cols; col += Columns) tile<Lanes, Vectors, Columns>(row, col);
        if constexpr (Columns > 1)
            if (col < out.cols) strip<Lanes, Vectors, Columns - 1>(row, col);
    }

    using Packet = typename simd::packet_traits<T>::type;
    static constexpr Index kLanes = sizeof(Packet) / sizeof(T);

    void all_rows() const {
        Index row = 0;
        // A lone column needs more sums under way, or each waits for the one before.
        for (; out.cols == 1 && row + 8 * kLanes <= out.rows; row += 8 * kLanes)
            tile<Packet, 8, 1>(row, 0);
        for (; row + 3 * kLanes <= out.rows; row += 3 * kLanes) strip<Packet, 3>(row);
        for (; row + 2 * kLanes <= out.rows; row += 2 * kLanes) strip<Packet, 2>(row);
        for (; row + kLanes <= out.rows; row += kLanes) strip<Packet, 1>(row);
        for (; row < out.rows; ++row) strip<T, 1>(row);
    }

    void run() {
        // Long columns are streamed a few at a time, as many as the prefetchers can follow.
        const Index depth = !picked ? right.rows : out.cols == 1 ? 8 : kPickedDepth;
        for (; first < right.rows; first = last) {
            last = std::min(first + depth, right.rows);
            all_rows();
        }
    }
};

}  // namespace

void multiply_add(View<double> out, double scale, View<const double> left, View<const double> right,
                  const Index* picked) {
    Product<double>{out, scale, left, right, picked}.run();
}

void multiply_add(View<float> out, float scale, View<const float> left, View<const float> right,
                  const Index* picked) {
    Product<float>{out, scale, left, right, picked}.run();
}

void Packed::multiply_add(View<double> out, double scale, View<const double> right,
                          Index diagonal) const {
    const View<const double> left(values_);
    for (Index col = 0; col < out.cols; col += kTileColumns) {
        const Index width = std::min<Index>(kTileColumns, out.cols - col);
        const Index first = std::max<Index>(col - diagonal, 0) / 8 * 8;
        for (Index top = first, height; top < out.rows; top += height) {
            height = std::min(kTile - top % kTile, out.rows - top);
            Product<double>{out.block(top, col, height, width),
                            scale,
                            left.block(top % kTile, top / kTile * depth_, height, depth_),
                            right.block(0, col, depth_, width),
                            nullptr,
                            0,
                            depth_}
                .all_rows();
        }
    }
}

void prefer_large_pages([[maybe_unused]] void* start, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
    constexpr std::size_t kPage = 4096, kLeast = 4 << 20;
    const std::size_t skip = -reinterpret_cast<std::uintptr_t>(start) % kPage;
    if (bytes >= kLeast) madvise(static_cast<char*>(start) + skip, bytes - skip, MADV_HUGEPAGE);
#endif
}

}  // namespace regulyn::enet
