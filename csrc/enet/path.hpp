// Follows one target down its alphas, a batch at a time: forecast which features will matter,
// solve on those alone, then check the whole batch against all others in one pass over the data.
// A solution is accepted only when its duality gap over all features is within the tolerance.
// An alpha far below the last is approached over stepping stones, which are solved only roughly.
#pragma once

#include <tuple>

#include "enet/descent.hpp"
#include "enet/gram_loss.hpp"
#include "enet/outsiders.hpp"
#include "enet/residual_loss.hpp"

namespace regulyn::enet {

class PathSolver {
  public:
    PathSolver(const Design& design, const Task& task, const Settings& settings, Scratch& scratch,
               Job& job)
        : design_(design),
          task_(task),
          settings_(settings),
          job_(job),
          n_alphas_(task.alphas.size()),
          target_norm_(design.target_norms[task.target]),
          columns_(design.columns()),
          gram_loss_(design, task.target, set_, *columns_, scratch, job),
          residual_loss_(design, task.target, set_, *columns_, job),
          outsiders_(design, task, settings.positive),
          row_of_(design.data.n_features, -1) {
        path_.gaps.setZero(n_alphas_);
        path_.intercepts.setConstant(n_alphas_, design.target_means[task.target]);
        path_.iterations.assign(n_alphas_, 0);
    }

    Path run() && {
        if (target_norm_ > 0) {
            start();
            while (next_ < n_alphas_) attempt_batch();
        }
        path_.coefs.setZero(length(path_.features), n_alphas_);
        for (Index a = 0; a < length(accepted_); ++a)
            path_.coefs.col(a).head(accepted_[a].size()) = accepted_[a];
        return std::move(path_);
    }

  private:
    // A batch reaches down to kSpan times its first alpha. Features join the working set when
    // their forecast urge is above kJoin times l1, and may be replaced when it is below kLeave.
    static constexpr double kSpan = 0.71, kJoin = 0.94, kLeave = 0.7;
    static constexpr Index kMaxBatch = 32, kMinRecruits = 64, kLongColumn = 1000;
    // A stride takes alpha down by kSpan or more. Near saturation it is cut into short steps.
    static constexpr double kShortStep = 0.9;
    // In passes over the working set's columns: what any solution from the residual takes, and the
    // most that is spent on a stepping stone.
    static constexpr Index kFewPasses = 8, kPassesPerStone = 40, kNever = Index{1} << 30;
    // Enough for a stepping stone, or a solution that is known to lack features.
    static constexpr double kRoughTolerance = 1e-2;

    struct Solution {
        double alpha = 0;
        Vector coef;  // by slot
        Gap gap;
    };

    Penalty penalty(double alpha) const {
        return {alpha * task_.l1_ratio, alpha * (1 - task_.l1_ratio), settings_.positive};
    }

    Index support_size() const { return (last_.coef.array() != 0).count(); }

    void start() {
        std::vector<double> coef;
        for (Index j = 0; j < design_.data.n_features; ++j) {
            const double given = task_.start ? task_.start[j] : 0;
            if (given == 0 && task_.factors[j] > 0) continue;
            if (!(design_.squares[j] > 0) || std::isinf(task_.factors[j])) continue;
            place(j, set_.size());
            coef.push_back(settings_.positive ? std::max(given, 0.0) : given);
        }
        before_.coef = last_.coef = Vector::Map(coef.data(), length(coef));
        if (!task_.start) overlooked_ = outsiders_.forecast(0, penalty(task_.alphas[0]).l1);
    }

    void attempt_batch() {
        const Index limit = std::max(kMinRecruits, support_size());
        if (const double stone = next_stone(limit); stone > task_.alphas[next_])
            return stride_to(stone, limit);
        const bool crowded = length(overlooked_) > limit;
        Index end = next_ + 1;
        while (!crowded && end < std::min(n_alphas_, next_ + kMaxBatch) &&
               task_.alphas[end] >= kSpan * task_.alphas[next_])
            ++end;
        recruit(task_.alphas[end - 1], limit);

        const bool rough = crowded && outsiders_.count() > 0;
        const double tolerance = std::max(settings_.tolerance, rough ? kRoughTolerance : 0);
        std::vector<Solution> batch{before_, last_};
        for (Index a = next_; a < end; ++a)
            solve(task_.alphas[a], tolerance, n_alphas_ - a, a, batch);
        review(batch, end - next_);
    }

    // An alpha at which the working set can hold all that enter, and from which the support does
    // not overshoot the number of samples; 0 if none is needed.
    double next_stone(Index limit) const {
        const double goal = task_.alphas[next_], l1 = penalty(goal).l1;
        const bool first = last_.alpha == 0;
        if (l1 == 0 || (first ? task_.start != nullptr : goal >= kShortStep * last_.alpha) ||
            2 * path_.iterations[next_] >= settings_.max_iterations)
            return 0;
        if (!first && near_saturation()) {
            const double stone = std::max(kSpan * last_.alpha, goal / std::sqrt(kShortStep));
            return goal < kShortStep * kShortStep * last_.alpha ? stone : 0;
        }
        const auto eager = outsiders_.forecast(last_.alpha, l1);
        if (length(eager) <= limit) return 0;
        double stone = Outsiders::urge_beyond(eager, limit) / task_.l1_ratio;
        if (!first) stone = std::min(stone, kSpan * last_.alpha);
        return kSpan * stone > goal ? stone : 0;
    }

    // Whether the support is filling the samples, where long steps give singular systems.
    bool near_saturation() const {
        const Index n = design_.sample.size();
        return 3 * support_size() > n && set_.size() + outsiders_.count() > n &&
               set_.is_slight(penalty(task_.alphas[next_]).l2, 1e-2);
    }

    void stride_to(double stone, Index limit) {
        const double from = last_.alpha, goal = task_.alphas[next_];
        const auto count = [](double ratio) {
            return Index(std::log(ratio) / std::log(kShortStep));
        };
        const bool careful = from > 0 && near_saturation();
        const Index steps = careful ? 1 + count(stone / from) : 1;
        const Index ahead = careful ? count(goal / stone) : 0;
        overlooked_ = outsiders_.forecast(from, penalty(std::max(from, stone)).l1);
        retrying_ = false;
        recruit(stone, limit);
        std::vector<Solution> batch{before_, last_};
        for (Index left = steps - 1; left >= 0; --left) {
            const double alpha = stone * std::pow(from / stone, double(left) / steps);
            solve(alpha, kRoughTolerance, n_alphas_ - next_ + left + ahead, next_, batch);
        }
        std::tie(before_, last_) = last_two(batch, length(batch) - 1);
        if (outsiders_.count() == 0) return;
        outsiders_.screen(set_.features, last_.coef, &stone, *columns_);
        overlooked_ = outsiders_.forecast(goal, penalty(goal).l1);
    }

    // Extends the working set for the alphas down to this one.
    void recruit(double alpha, Index limit) {
        const double l1 = penalty(alpha).l1;
        // Slots are reused only after progress, so no feature can leave and return forever.
        Indices spare;
        for (Index slot = 0; slot < set_.size() && !retrying_; ++slot)
            if (last_.coef[slot] == 0 && before_.coef[slot] == 0 && set_.factors[slot] > 0 &&
                outsiders_.forecast_of(set_.features[slot], alpha) < kLeave * l1)
                spare.push_back(slot);
        const auto admit = [&](Outsiders::Candidates candidates) {
            Outsiders::keep_strongest(candidates, limit);
            for (const auto& candidate : candidates) {
                if (spare.empty()) spare.push_back(set_.size());
                place(candidate.second, spare.back());
                spare.pop_back();
            }
        };
        const bool crowded = length(overlooked_) > limit;
        admit(std::exchange(overlooked_, {}));
        if (!crowded) admit(outsiders_.forecast(alpha, kJoin * l1));
        // A few remaining features cost less inside than their screening does, unless they are
        // long.
        const bool cheap = design_.gram() || design_.column_cost() < kLongColumn;
        if (l1 == 0 || (cheap && outsiders_.count() <= kMinRecruits + set_.size() / 4))
            for (Index j = 0; outsiders_.count() > 0; ++j)
                if (outsiders_.contains(j)) place(j, set_.size());
        for (Vector* coef : {&last_.coef, &before_.coef})
            coef->conservativeResizeLike(Vector::Zero(set_.size()));
    }

    void place(Index feature, Index slot) {
        if (slot < set_.size()) outsiders_.add(set_.features[slot]);
        outsiders_.remove(feature);
        set_.put(slot, feature, task_.factors[feature], design_.squares[feature]);
    }

    // Solves alpha number `a`, or a stepping stone to it, on the working set, and appends the
    // solution to `batch`. `reuse` is the number of alphas that are still to come.
    void solve(double alpha, double tolerance, Index reuse, Index a, std::vector<Solution>& batch) {
        int& iterations = path_.iterations[a];
        const double ahead = steps_ahead(batch, alpha);
        Solution solution{alpha, extrapolate(batch, ahead), {}};
        const auto descend = [&](Loss& loss) {
            loss.prepare(reuse);
            solution.gap = Descent(loss, set_, penalty(alpha), design_.sample.size(), target_norm_,
                                   solution.coef, job_)
                               .run(ahead, tolerance, iterations, settings_.max_iterations);
            return solution.gap.within(tolerance);
        };
        // Easy problems are solved in fewer passes than the Gram matrix would cost.
        const Index support = (solution.coef.array() != 0).count();
        const Index price = gram_suits(alpha, support) ? gram_loss_.price(support, reuse) : kNever;
        const Index allowance = alpha > task_.alphas[a] ? kPassesPerStone : kNever;
        residual_loss_.allow(std::min(price, allowance));
        const bool solved = price > kFewPasses && descend(residual_loss_);
        if (!solved && price < allowance) descend(gram_loss_);
        batch.push_back(std::move(solution));
    }

    bool gram_suits(double alpha, Index support_size) const {
        const Index n = design_.sample.size();
        const bool wide = support_size > 2 * n + 32 || set_.size() > 4 * n + 512;
        return set_.size() <= GramLoss::kMaxSlots &&
               !(wide && design_.is_dense() && penalty(alpha).l2 > 0);
    }

    // The last solution, and the latest before it that has a larger alpha.
    static std::pair<const Solution&, const Solution&> last_two(const std::vector<Solution>& batch,
                                                                Index last) {
        Index before = last - 1;
        while (before > 0 && batch[before].alpha == batch[last].alpha) --before;
        return {batch[before], batch[last]};
    }

    // How far `alpha` lies beyond the last two solutions; 0 if too far to go by them.
    static double steps_ahead(const std::vector<Solution>& batch, double alpha) {
        const auto [before, last] = last_two(batch, length(batch) - 1);
        const double ahead = (last.alpha - alpha) / (before.alpha - last.alpha);
        return before.alpha > last.alpha && ahead <= 2 ? ahead : 0;
    }

    // Between changes of its support the path is nearly straight.
    static Vector extrapolate(const std::vector<Solution>& batch, double ahead) {
        const auto [before, last] = last_two(batch, length(batch) - 1);
        const Vector guess = last.coef + ahead * (last.coef - before.coef);
        return (guess.array() * last.coef.array() > 0).select(guess, 0);
    }

    // Accepts the last `count` solutions of the batch, up to the first that is not good enough.
    void review(std::vector<Solution>& batch, Index count) {
        const Index first = length(batch) - count;
        const bool screened = outsiders_.count() > 0;
        const Vector l1 = task_.l1_ratio * task_.alphas.segment(next_, count);
        Indices suspects;
        if (screened) {
            Matrix coefs(set_.size(), count);
            for (Index k = 0; k < count; ++k) coefs.col(k) = batch[first + k].coef;
            outsiders_.screen(set_.features, coefs, &task_.alphas[next_], *columns_);
            suspects = outsiders_.suspects(l1);
        }
        retrying_ = false;
        Index k = 0;
        for (; k < count && !retrying_; ++k) {
            Solution& solution = batch[first + k];
            overlooked_ = outsiders_.charge(suspects, k, l1[k], solution.gap);
            retrying_ = !solution.gap.within(settings_.tolerance) &&
                        path_.iterations[next_] < settings_.max_iterations;
            if (!retrying_) accept(solution);
        }
        std::tie(before_, last_) = last_two(batch, first + k - 1);
    }

    void accept(const Solution& solution) {
        const Indices support = nonzero_rows(solution.coef);
        for (const Index slot : support)
            if (const Index j = set_.features[slot]; row_of_[j] < 0) {
                row_of_[j] = length(path_.features);
                path_.features.push_back(j);
            }
        Vector& coef = accepted_.emplace_back(Vector::Zero(length(path_.features)));
        for (const Index slot : support) {
            coef[row_of_[set_.features[slot]]] = solution.coef[slot];
            path_.intercepts[next_] -= design_.means[set_.features[slot]] * solution.coef[slot];
        }
        path_.gaps[next_] = solution.gap.value();
        if (!solution.gap.within(settings_.tolerance))
            path_.missed_gap = std::max(solution.gap.value(), path_.missed_gap);
        ++next_;
    }

    const Design& design_;
    const Task& task_;
    const Settings& settings_;
    Job& job_;
    Index n_alphas_;
    double target_norm_;

    WorkingSet set_;
    std::unique_ptr<Columns> columns_;
    GramLoss gram_loss_;
    ResidualLoss residual_loss_;
    Outsiders outsiders_;
    Outsiders::Candidates overlooked_;  // by the solution that was reviewed last
    Solution before_, last_;
    bool retrying_ = false;

    Index next_ = 0;  // the first alpha without an accepted solution
    Path path_;
    Indices row_of_;  // each feature's row in path_
    std::vector<Vector> accepted_;
};

}  // namespace regulyn::enet
