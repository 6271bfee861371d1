// A Cholesky factor L L' of a matrix that gains and loses rows and columns.
#pragma once

#include <algorithm>
#include <cmath>

#include "enet/linalg.hpp"
#include "support/job.hpp"

namespace regulyn::enet {

class Cholesky {
  public:
    // `lower` is room that may have served another factor.
    explicit Cholesky(Matrix& lower) : lower_(lower) {}

    Index size() const { return size_; }
    void clear() { size_ = inverted_ = 0; }

    // Grows the matrix to `size`; entry(i, j) gives its elements for the new rows i and j <= i.
    // The diagonal is raised by a relative kDamping, so a singular matrix has a factor too, and
    // solutions then point far along its null space.
    template <class Entry>
    void grow(Index size, Entry&& entry, Job& job) {
        reserve(size);
        while (size_ < size) {
            job.check();
            const Index count = std::min(kChunk, size - size_);
            Matrix columns = Matrix::Zero(padded(size_), count);
            Corner corner = Corner::Zero(padded(count), count);
            for (Index i = 0; i < count; ++i) {
                for (Index j = 0; j < size_; ++j) columns(j, i) = entry(size_ + i, j);
                for (Index j = 0; j <= i; ++j) corner(i, j) = entry(size_ + i, size_ + j);
            }
            append(columns, corner);
        }
    }

    // Deletes a row and its column. Givens rotations fold the column into those to its right.
    void remove(Index position) {
        const Index below = --size_ - position;
        inverted_ = std::min(inverted_, position / kBlock * kBlock);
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
    void solve(Vector& x) {
        work_.setZero(padded(size_));
        work_.head(size_) = x;
        solve_forward(work_);
        for (Index first = padded(size_) - kBlock; first >= 0; first -= kBlock) {
            Block sums = Block::Zero();
            for (Index row = first + kBlock; row < size_; row += kBlock)
                for (Index k = 0; k < kBlock; ++k)
                    sums.col(k) += lower_.block<kBlock, 1>(row, first + k)
                                       .cwiseProduct(work_.segment<kBlock>(row));
            const Part rest = work_.segment<kBlock>(first) - sums.colwise().sum().transpose();
            work_.segment<kBlock>(first) =
                inverses_.middleCols<kBlock>(first).transpose().lazyProduct(rest);
        }
        x = work_.head(size_);
    }

  private:
    static constexpr Index kChunk = 24, kBlock = 8;
    static constexpr double kDamping = 1e-12;
    using Block = Eigen::Matrix<double, kBlock, kBlock>;
    using Part = Eigen::Matrix<double, kBlock, 1>;
    using Corner = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, 0, kChunk, kChunk>;

    void reserve(Index size) {
        if (size > inverses_.cols()) inverses_.conservativeResize(kBlock, roomy(size));
        if (size <= lower_.rows()) return;
        Matrix larger;
        allocate(larger, roomy(size), roomy(size));
        for (Index j = 0; j < size_; ++j)
            larger.col(j).segment(j, padded(size_) - j) =
                lower_.col(j).segment(j, padded(size_) - j);
        lower_.swap(larger);
    }

    // Substitution waits for each unknown in turn, so the diagonal blocks are kept inverted. Beyond
    // size_ the inverses are zero, which clears the padding of every solution.
    void invert_blocks() {
        if (inverted_ == size_) return;
        for (Index first = inverted_ / kBlock * kBlock; first < size_; first += kBlock) {
            const Index width = std::min(kBlock, size_ - first);
            Block inverse = Block::Zero();
            for (Index j = width - 1; j >= 0; --j) {
                const double* column = &lower_(first, first + j);
                Part sum = Part::Unit(j);
                for (Index k = j + 1; k < width; ++k) sum -= column[k] * inverse.col(k);
                inverse.col(j) = sum * (1 / column[j]);
            }
            inverses_.middleCols<kBlock>(first) = inverse;
        }
        inverted_ = size_;
    }

    // x = L^-1 x, for columns padded to whole blocks.
    template <class Dense>
    void solve_forward(Dense& x) {
        invert_blocks();
        for (Index first = 0; first < size_; first += kBlock) {
            for (Index c = 0; c < x.cols(); ++c) {
                auto part = x.template block<kBlock, 1>(first, c);
                part = Part(inverses_.middleCols<kBlock>(first).lazyProduct(part));
            }
            if (const Index below = x.rows() - first - kBlock; below > 0)
                multiply_add(x.bottomRows(below), -1,
                             lower_.block(first + kBlock, first, below, kBlock),
                             x.middleRows(first, kBlock));
        }
    }

    // Takes the matrix's new columns, above the diagonal and as the lower triangle of their corner.
    void append(Matrix& columns, Corner& corner) {
        const Index count = columns.cols(), grown = size_ + count;
        const Vector damping = kDamping * corner.diagonal();
        solve_forward(columns);
        for (Index j = 0; j < count; ++j) {
            for (Index i = j; i < count; ++i) corner(i, j) -= columns.col(i).dot(columns.col(j));
            multiply_add(corner.col(j), -1, corner.leftCols(j), corner.row(j).head(j).transpose());
            const double pivot = std::sqrt(std::max(corner(j, j), 0.0) + damping[j]);
            corner.col(j).head(j).setZero();
            corner.col(j) *= 1 / pivot;
            corner(j, j) = pivot;
        }
        // The rows that pad the last block are read, and must be finite.
        const Index spare = padded(grown) - grown;
        if (padded(grown) > padded(size_))
            lower_.block<kBlock, Eigen::Dynamic>(padded(grown) - kBlock, 0, kBlock, size_)
                .setZero();
        lower_.block(grown, size_, spare, count).setZero();
        for (Index j = 0; j < size_; ++j)
            for (Index i = 0; i < count; ++i) lower_(size_ + i, j) = columns(j, i);
        lower_.block(size_, size_, count, count) = corner.topRows(count);
        size_ = grown;
    }

    Matrix& lower_;
    Eigen::Matrix<double, kBlock, Eigen::Dynamic> inverses_;  // of the diagonal blocks
    Vector work_;
    Index size_ = 0, inverted_ = 0;  // the rows that inverses_ is right for
};

}  // namespace regulyn::enet
