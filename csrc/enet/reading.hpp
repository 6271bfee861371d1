// Reads the caller's dense array in place, whatever its precision and layout.
#pragma once

#include <algorithm>
#include <type_traits>

#include "enet/problem.hpp"

namespace regulyn::enet {

// Calls use(i, k, x[rows[i], feature(k)]), in the order that suits the layout of x.
template <class T, class Feature, class Use>
void read(Strided<T> x, const Index* rows, Index n_rows, Index n_features, Feature&& feature,
          Use&& use) {
    if (x.col_step == 1) {
        for (Index i = 0; i < n_rows; ++i) {
            const T* row = x.data + rows[i] * x.row_step;
            for (Index k = 0; k < n_features; ++k) use(i, k, row[feature(k)]);
        }
        return;
    }
    for (Index k = 0; k < n_features; ++k) {
        const T* column = x.data + feature(k) * x.col_step;
        for (Index i = 0; i < n_rows; ++i) use(i, k, column[rows[i] * x.row_step]);
    }
}

// to[i * step + k] = roots[i] * (x[rows[i], k] - origin[k]), for `width` features and ascending
// rows.
template <class T>
void load_by_sample(double* to, Index step, Strided<T> x, Index width, const double* origin,
                    const Index* rows, const double* roots, Index n_rows) {
    const auto plainly = [&](Index first_row, Index last_row, Index first, Index last) {
        for (Index i = first_row; i < last_row; ++i) {
            const T* from = x.data + rows[i] * x.row_step;
            const double root = roots[i];
            for (Index k = first; k < last; ++k)
                to[i * step + k] = root * (from[k * x.col_step] - origin[k]);
        }
    };
    if (x.col_step == 1) return plainly(0, n_rows, 0, width);
    // Columns are transposed in registers, a square at a time, wherever the rows are adjacent.
    Index k = 0;
    for (; k + kLanes <= width; k += kLanes) {
        const Packet offsets = simd::ploadu<Packet>(origin + k);
        const Index ahead = k + 2 * kLanes <= width ? kLanes * x.col_step : 0;
        Index i = 0;
        for (; i + kLanes <= n_rows; i += kLanes) {
            if (x.row_step != 1 || rows[i + kLanes - 1] - rows[i] != kLanes - 1) {
                plainly(i, i + kLanes, k, k + kLanes);
                continue;
            }
            Square square;
            for (Index c = 0; c < kLanes; ++c) {
                const T* from = x.data + (k + c) * x.col_step + rows[i];
                simd::prefetch(from + ahead);
                if constexpr (std::is_same_v<T, double>) {
                    square.packet[c] = simd::ploadu<Packet>(from);
                } else {
                    double widened[kLanes];
                    std::copy_n(from, kLanes, widened);
                    square.packet[c] = simd::ploadu<Packet>(widened);
                }
            }
            simd::ptranspose(square);
            for (Index c = 0; c < kLanes; ++c)
                simd::pstoreu(to + (i + c) * step + k,
                              simd::pmul(simd::pset1<Packet>(roots[i + c]),
                                         simd::psub(square.packet[c], offsets)));
        }
        plainly(i, n_rows, k, k + kLanes);
    }
    plainly(0, n_rows, k, width);
}

}  // namespace regulyn::enet
