// Heun's method for dx/dt = f - decay x, differentiated with respect to the parameters.
// Each lane holds its own parameters; the data are the same for all.
#pragma once

#include <algorithm>
#include <array>
#include <type_traits>
#include <utility>
#include <vector>

#include "ode/lanes.hpp"
#include "ode/problem.hpp"
#include "support/job.hpp"

namespace regulyn::ode {

// The place of (i, j), j <= i, in a lower triangle stored by rows.
constexpr std::size_t at(std::size_t i, std::size_t j) { return i * (i + 1) / 2 + j; }

// A step of length h is x' = keep x + feed f + (h / 2) f', where f' is the production at its end.
template <class T>
struct HeunStep {
    T h = -1;
    Lanes<T> keep, feed, d_keep, d_feed;  // d_ is the derivative by decay

    void update(T length, Lanes<T> decay) {
        if (length == h) return;
        h = length;
        const Lanes<T> rest = T(1) - decay * h;
        keep = mul_add(rest, rest, 1) * T(0.5);
        feed = rest * (h / 2);
        d_keep = rest * -h;
        d_feed = -h * h / 2;
    }
};

// Parameters with the objective's derivatives there, for errors r whose Jacobian is J.
template <class T>
struct Point {
    std::vector<Lanes<T>> params;
    // The lower triangle of [J r]'[J r]: its last row is half the gradient, then the objective.
    std::vector<Lanes<T>> gram;
    // The sum of r times its second derivatives, which completes J'J to half the Hessian.
    // Only double has it.
    std::vector<Lanes<T>> curvature;

    static constexpr bool kExact = std::is_same_v<T, double>;

    explicit Point(int n) : params(n), gram(at(n + 1, 0)), curvature(kExact ? at(n, 0) : 0) {}

    Lanes<T> sse() const { return gram.back(); }

    // Calls visit(own, other's) on every register.
    template <class Visit>
    void zip(const Point& other, Visit visit) {
        for (const auto part : {&Point::params, &Point::gram, &Point::curvature})
            for (std::size_t i = 0; i < (this->*part).size(); ++i)
                visit((this->*part)[i], (other.*part)[i]);
    }
};

template <class T>
class Integrator {
  public:
    Integrator(const Problem<T>& problem, Job& job)
        : problem_(problem),
          job_(job),
          response_(problem.nodes.size()),
          rows_((problem.n_params() + 1) * kRows) {}

    // Fills in the point's derivatives. With `fit_rate` the sigmoid's rate, which enters linearly,
    // is first set to its best value.
    void evaluate(Point<T>& point, bool fit_rate) {
        const bool sigmoid = problem_.model.sigmoid;
        if (problem_.n_regulators == 1) {
            return sigmoid ? evaluate(OneRegulator<true>{}, point, fit_rate)
                           : evaluate(OneRegulator<false>{}, point, fit_rate);
        }
        evaluate(AnyShape{problem_.n_inputs(), sigmoid}, point, fit_rate);
    }

  private:
    using V = Lanes<T>;

    // The commonest shapes are known at compile time, so that their loops unroll and their terms,
    // one per parameter and one for x, stay in registers.
    template <bool kSigmoid>
    struct OneRegulator {
        static constexpr int n_inputs = 2;
        static constexpr bool sigmoid = kSigmoid;
        std::array<V, 4 + kSigmoid> terms() const { return {}; }
    };
    struct AnyShape {
        int n_inputs;
        bool sigmoid;
        std::vector<V> terms() const { return std::vector<V>(n_inputs + sigmoid + 2); }
    };

    // Rows of [J r] gathered before their products are summed: a column of them fits in registers.
    static constexpr int kRows = 8;
    static constexpr std::size_t kProductsPerCheck = 1 << 21;

    template <class Shape>
    void evaluate(Shape shape, Point<T>& point, bool fit_rate) {
        respond(shape, point.params.data());
        if (shape.sigmoid && fit_rate)
            point.params[shape.n_inputs] = best_rate(point.params.back());

        std::fill(point.gram.begin(), point.gram.end(), V());
        std::fill(point.curvature.begin(), point.curvature.end(), V());
        carried_twice_ = point.curvature;
        auto carried = shape.terms();
        const std::size_t n_nodes = problem_.nodes.size();
        const std::size_t stretch = kRows + kProductsPerCheck / point.gram.size();
        for (std::size_t begin = 0; begin < n_nodes; begin += stretch) {
            const std::size_t end = std::min(begin + stretch, n_nodes);
            carried = differentiate(shape, std::move(carried), point, begin, end);
            job_.check();
        }
    }

    // The response at every node: a.u in the linear model, its logistic in the sigmoid.
    template <class Shape>
    void respond(Shape shape, const V* params) {
        const T* u = problem_.inputs.data();
        for (V& response : response_) {
            V drive = params[0];
            for (int j = 1; j < shape.n_inputs; ++j) drive = mul_add(params[j], u[j], drive);
            response = shape.sigmoid ? logistic(drive) : drive;
            u += shape.n_inputs;
        }
    }

    // x = free + rate forced, where `free` decays from the start and `forced` starts at 0.
    V best_rate(V decay) const {
        constexpr T kTiny = T(1e-30);  // keeps decaying terms normal and the quotient finite
        V free, carried, cross, square = kTiny;
        HeunStep<T> step;
        const V* response = response_.data();
        for (const Node<T>& node : problem_.nodes) {
            step.update(node.next_step, decay);
            const V s = *response++;
            if (node.scored) {
                const V forced = mul_add(node.half_step, s, carried);
                cross = mul_add(forced, node.observed - free, cross);
                square = mul_add(forced, forced, square);
            }
            // Arranged so that each node waits for only one operation of the one before.
            if (node.restarts) {
                free = step.keep * node.observed;
                carried = step.feed * s;
            } else {
                free = mul_add(step.keep, free, kTiny);
                carried =
                    mul_add(step.keep, carried, mul_add(step.keep, node.half_step, step.feed) * s);
            }
        }
        return cross / square;
    }

    // Integrates x and its derivatives over a stretch of nodes. A carried term is the part of the
    // next node's value that this node settles.
    template <class Shape, class Terms>
    EIGEN_DONT_INLINE Terms differentiate(Shape shape, Terms&& before, Point<T>& point,
                                          std::size_t begin, std::size_t end) {
        const int by_rate = shape.n_inputs, by_decay = by_rate + shape.sigmoid, n = by_decay + 1;
        const V rate = shape.sigmoid ? point.params[by_rate] : V(1), decay = point.params.back();
        Terms carried = std::move(before);
        V carried_x = carried[n], carried_by_decay = carried[by_decay];
        V *const rows = rows_.data(), *const curvature = point.curvature.data();
        const Node<T>*node = &problem_.nodes[begin], *const last = node + (end - begin);
        const T* u = &problem_.inputs[begin * shape.n_inputs];
        const V* response = &response_[begin];
        HeunStep<T> step;
        while (node != last) {
            V* row = rows;  // row[j * kRows] is dx / d params[j]
            for (; row != rows + kRows && node != last; ++node, u += shape.n_inputs) {
                step.update(node->next_step, decay);
                const V half = node->half_step, observed = node->observed;
                const V s = *response++, f = rate * s, slope = shape.sigmoid ? f - f * s : V(1);
                const V x = mul_add(half, f, carried_x);
                V from = x, keep = step.keep;
                if (node->restarts) from = observed, keep = V();

                const auto advance = [&](int j, V df) {
                    const V dx = row[j * kRows] = mul_add(half, df, carried[j]);
                    carried[j] = mul_add(keep, dx, step.feed * df);
                };
                advance(0, slope);
                for (int j = 1; j < shape.n_inputs; ++j) advance(j, slope * u[j]);
                if (shape.sigmoid) advance(by_rate, s);
                row[by_decay * kRows] = carried_by_decay;
                row[n * kRows] = x - observed;
                carried_x = mul_add(step.keep, from, step.feed * f);
                carried_by_decay =
                    mul_add(keep, carried_by_decay, mul_add(step.d_keep, from, step.d_feed * f));
                if constexpr (Point<T>::kExact)
                    add_curvature(shape, *node, step, u, s, slope, from, row, curvature);
                row += node->scored;
            }
            for (; row != rows + kRows; ++row)
                for (int j = 0; j <= n; ++j) row[j * kRows] = V();
            add_products(rows, n + 1, point.gram.data());
        }
        carried[n] = carried_x, carried[by_decay] = carried_by_decay;
        // A copy, since the result's own memory would not be a register.
        return Terms(std::move(carried));
    }

    static EIGEN_ALWAYS_INLINE void add_products(const V* rows, int n_columns, V* gram) {
        for (int i = 0; i < n_columns; ++i) {
            V left[kRows];
            for (int t = 0; t < kRows; ++t) left[t] = rows[i * kRows + t];
            for (int j = 0; j <= i; ++j) {
                const V* right = rows + j * kRows;
                V even = *gram, odd = left[1] * right[1];
                for (int t = 0; t < kRows; t += 2) even = mul_add(left[t], right[t], even);
                for (int t = 3; t < kRows; t += 2) odd = mul_add(left[t], right[t], odd);
                *gram++ = even + odd;
            }
        }
    }

    // The recurrence differentiated once more, at one node.
    template <class Shape>
    EIGEN_ALWAYS_INLINE void add_curvature(Shape shape, const Node<T>& node,
                                           const HeunStep<T>& step, const T* u, V s, V slope,
                                           V from, const V* row, V* curvature) {
        const int n_inputs = shape.n_inputs, by_decay = n_inputs + shape.sigmoid;
        const V error = node.scored ? row[(by_decay + 1) * kRows] : V();
        const V keep = node.restarts ? V() : step.keep, d_keep = node.restarts ? V() : step.d_keep;
        const V half = node.half_step, feed = step.feed;
        V* const carried = carried_twice_.data();
        const auto advance = [&](std::size_t pair, V ddx, V source) {
            curvature[pair] = mul_add(error, ddx, curvature[pair]);
            carried[pair] = mul_add(keep, ddx, source);
        };
        const auto through_production = [&](std::size_t pair, V ddf) {
            advance(pair, mul_add(half, ddf, carried[pair]), feed * ddf);
        };
        const auto with_decay = [&](int j, V df) {
            const std::size_t pair = at(by_decay, j);
            advance(pair, carried[pair], mul_add(d_keep, row[j * kRows], step.d_feed * df));
        };

        for (int j = 0; j < n_inputs; ++j) with_decay(j, slope * u[j]);
        if (shape.sigmoid) {
            const V bend = slope * (T(1) - s - s), unit_slope = s - s * s;
            for (int i = 0; i < n_inputs; ++i) {
                const V bend_i = bend * u[i];
                for (int j = 0; j <= i; ++j) through_production(at(i, j), bend_i * u[j]);
                through_production(at(n_inputs, i), unit_slope * u[i]);
            }
            with_decay(n_inputs, s);
        }
        const std::size_t last = at(by_decay, by_decay);
        advance(last, carried[last],
                mul_add(d_keep + d_keep, row[by_decay * kRows], from * (step.h * step.h)));
    }

    const Problem<T>& problem_;
    Job& job_;
    std::vector<V> response_, carried_twice_, rows_;
};

}  // namespace regulyn::ode
