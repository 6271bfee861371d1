// A Cholesky factor L L' of a matrix that gains and loses rows and columns.
#pragma once

#include <algorithm>
#include <cmath>

#include "enet/linalg.hpp"
#include "support/job.hpp"

namespace regulyn::enet {

class Cholesky {
  public:
    Index size() const { return size_; }
    void clear() { size_ = 0; }

    // Grows the matrix to `size`; entry(i, j) gives its elements for the new rows i and j <= i.
    // The diagonal is raised by a relative kDamping, so a singular matrix has a factor too, and
    // solutions then point far along its null space.
    template <class Entry>
    void grow(Index size, Entry&& entry, Job& job) {
        reserve(size);
        while (size_ < size) {
            job.check();
            const Index count = std::min(kChunk, size - size_);
            Matrix rows = Matrix::Zero(padded(count), size_ + count);
            for (Index i = 0; i < count; ++i)
                for (Index j = 0; j <= size_ + i; ++j) rows(i, j) = entry(size_ + i, j);
            append(rows, count);
        }
    }

    // Deletes a row and its column. Givens rotations fold the column into those to its right.
    void remove(Index position) {
        const Index below = --size_ - position;
        Vector spill = lower_.col(position).segment(position + 1, below);
        for (Index j = 0; j < position; ++j) {
            double* column = &lower_(position, j);
            std::copy(column + 1, column + 1 + below, column);
        }
        for (Index j = position; j < size_; ++j) {
            const double* from = &lower_(j + 1, j + 1);
            double* to = &lower_(j, j);
            double* rest = &spill[j - position];
            const double inverse = 1 / std::sqrt(*from * *from + *rest * *rest);
            const double cosine = *from * inverse, sine = *rest * inverse;
            for (Index i = 0; i < size_ - j; ++i) {
                to[i] = cosine * from[i] + sine * rest[i];
                rest[i] = cosine * rest[i] - sine * from[i];
            }
        }
    }

    // x = (L L')^-1 x
    void solve(Vector& x) const {
        const auto factor = lower_.topLeftCorner(size_, size_);
        factor.triangularView<Eigen::Lower>().solveInPlace(x);
        factor.transpose().triangularView<Eigen::Upper>().solveInPlace(x);
    }

  private:
    static constexpr Index kChunk = 24, kBlock = 8;
    static constexpr double kDamping = 1e-12;

    void reserve(Index size) {
        if (size <= lower_.rows()) return;
        Matrix larger;
        allocate(larger, roomy(size), roomy(size));
        for (Index j = 0; j < size_; ++j)
            larger.col(j).segment(j, size_ - j) = lower_.col(j).segment(j, size_ - j);
        lower_.swap(larger);
    }

    // Turns `count` new rows of the matrix into rows of the factor.
    void append(Matrix& rows, Index count) {
        const Vector damping = kDamping * rows.block(0, size_, count, count).diagonal();
        for (Index first = 0; first < size_; first += kBlock) {
            const Index width = std::min(kBlock, size_ - first);
            multiply_add(rows.middleCols(first, width), -1, rows.leftCols(first),
                         lower_.block(first, 0, width, first).transpose());
            for (Index j = first; j < first + width; ++j) {
                const double inverse = 1 / lower_(j, j);
                for (Index top = 0; top < count; top += 8) {
                    Eigen::Matrix<double, 8, 1> part = rows.block<8, 1>(top, j);
                    for (Index k = first; k < j; ++k)
                        part -= lower_(j, k) * rows.block<8, 1>(top, k);
                    rows.block<8, 1>(top, j) = inverse * part;
                }
            }
        }
        auto corner = rows.rightCols(count);
        multiply_add(corner, -1, rows.leftCols(size_),
                     rows.topLeftCorner(count, size_).transpose());
        for (Index j = 0; j < count; ++j) {
            multiply_add(corner.col(j), -1, corner.leftCols(j), corner.row(j).head(j).transpose());
            const double pivot = std::sqrt(std::max(corner(j, j), 0.0) + damping[j]);
            corner.col(j).head(j).setZero();
            corner.col(j) *= 1 / pivot;
            corner(j, j) = pivot;
        }
        lower_.block(size_, 0, count, size_ + count) = rows.topRows(count);
        size_ += count;
    }

    Matrix lower_;
    Index size_ = 0;
};

}  // namespace regulyn::enet
