// One call into a kernel: its threads, its progress and its cancellation.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <exception>
#include <functional>
#include <future>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace regulyn {

class Job {
  public:
    // Receives the number of finished tasks, always on the thread that made the Job. An exception
    // that it throws stops all threads and leaves through for_each or check.
    using Poll = std::function<void(std::size_t)>;

    explicit Job(int n_threads, Poll poll = nullptr)
        : n_threads_(std::max(n_threads, 1)), poll_(std::move(poll)) {}

    int n_threads() const { return n_threads_; }

    // Long tasks call this every few milliseconds at most; it costs one clock reading.
    void check() {
        if (stopped_.load(std::memory_order_relaxed)) throw Stopped{};
        if (!poll_ || std::this_thread::get_id() != owner_ || Clock::now() < next_poll_) return;
        poll_(finished_.load(std::memory_order_relaxed));
        next_poll_ = Clock::now() + kPollInterval;
    }

    // Runs body(task, thread) for task in [0, n_tasks), with thread in [0, n_threads()).
    // The threads are joined before it returns, which keeps the process safe to fork.
    template <class Body>
    void for_each(std::size_t n_tasks, Body&& body) {
        std::atomic<std::size_t> next{0};
        const auto work = [&](int thread) {
            guarded([&] {
                for (std::size_t task = next++; task < n_tasks; task = next++) {
                    check();
                    body(task, thread);
                    ++finished_;
                }
            });
        };
        std::vector<std::future<void>> helpers;
        guarded([&] {
            for (int thread = 1; thread < n_threads_ && std::size_t(thread) < n_tasks; ++thread)
                helpers.push_back(std::async(std::launch::async, work, thread));
        });
        work(0);
        for (auto& helper : helpers)
            while (helper.wait_for(kPollInterval) != std::future_status::ready)
                guarded([&] { check(); });
        if (failure_) std::rethrow_exception(failure_);
    }

  private:
    using Clock = std::chrono::steady_clock;
    static constexpr std::chrono::milliseconds kPollInterval{50};
    struct Stopped {};

    // Keeps the first exception and tells the other threads to stop.
    template <class Step>
    void guarded(Step&& step) {
        try {
            step();
        } catch (const Stopped&) {
        } catch (...) {
            const std::lock_guard<std::mutex> lock(mutex_);
            if (!failure_) failure_ = std::current_exception();
            stopped_ = true;
        }
    }

    int n_threads_;
    Poll poll_;
    std::thread::id owner_ = std::this_thread::get_id();
    Clock::time_point next_poll_ = Clock::now() + kPollInterval;
    std::atomic<std::size_t> finished_{0};
    std::atomic<bool> stopped_{false};
    std::mutex mutex_;
    std::exception_ptr failure_;
};

}  // namespace regulyn
