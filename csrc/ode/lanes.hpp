// One SIMD register of the instruction set being built, with arithmetic operators.
#pragma once

#include <Eigen/Core>
#include <cstring>
#include <limits>

namespace regulyn::ode {

// Eigen's packet layer, which is why the build pins Eigen's major version.
namespace simd = Eigen::internal;

// A comparison gives a mask: all bits set in the lanes where it holds.
template <class T>
struct Lanes {
    using Packet = typename simd::packet_traits<T>::type;
    static constexpr int kCount = sizeof(Packet) / sizeof(T);

    Packet packet;

    Lanes(T value = 0) : packet(simd::pset1<Packet>(value)) {}
    static Lanes of(Packet packet) {
        Lanes lanes;
        lanes.packet = packet;
        return lanes;
    }

    T get(int lane) const {
        T value;
        std::memcpy(&value, reinterpret_cast<const char*>(&packet) + lane * sizeof(T), sizeof(T));
        return value;
    }
    void set(int lane, T value) {
        std::memcpy(reinterpret_cast<char*>(&packet) + lane * sizeof(T), &value, sizeof(T));
    }

    friend Lanes operator+(Lanes a, Lanes b) { return of(simd::padd(a.packet, b.packet)); }
    friend Lanes operator-(Lanes a, Lanes b) { return of(simd::psub(a.packet, b.packet)); }
    friend Lanes operator*(Lanes a, Lanes b) { return of(simd::pmul(a.packet, b.packet)); }
    friend Lanes operator/(Lanes a, Lanes b) { return of(simd::pdiv(a.packet, b.packet)); }
    friend Lanes operator-(Lanes a) { return Lanes() - a; }
    friend Lanes operator<(Lanes a, Lanes b) { return of(simd::pcmp_lt(a.packet, b.packet)); }
    friend Lanes operator<=(Lanes a, Lanes b) { return of(simd::pcmp_le(a.packet, b.packet)); }
    friend Lanes operator&(Lanes a, Lanes b) { return of(simd::pand(a.packet, b.packet)); }
    friend Lanes operator|(Lanes a, Lanes b) { return of(simd::por(a.packet, b.packet)); }
    friend Lanes operator~(Lanes a) { return of(simd::pxor(a.packet, simd::ptrue(a.packet))); }
    Lanes& operator+=(Lanes other) { return *this = *this + other; }
    Lanes& operator-=(Lanes other) { return *this = *this - other; }

    // a b + c
    friend Lanes mul_add(Lanes a, Lanes b, Lanes c) {
        return of(simd::pmadd(a.packet, b.packet, c.packet));
    }
    friend Lanes clamp(Lanes a, Lanes low, Lanes high) {
        return of(simd::pmin(simd::pmax(a.packet, low.packet), high.packet));
    }
    friend Lanes select(Lanes mask, Lanes yes, Lanes no) { return (mask & yes) | (~mask & no); }
    friend bool any(Lanes mask) { return simd::predux((mask & Lanes(1)).packet) > 0; }
};

template <class Floats>
Floats shift_into_exponent(Floats low_bits) {
    using Integers = typename simd::unpacket_traits<Floats>::integer_packet;
    constexpr int kMantissaBits = std::numeric_limits<float>::digits - 1;
    const auto bits = simd::preinterpret<Integers>(low_bits);
    return simd::preinterpret<Floats>(simd::plogical_shift_left<kMantissaBits>(bits));
}

// 1 / (1 + exp(-z))
inline Lanes<double> logistic(Lanes<double> z) {
    return 1.0 / (1.0 + Lanes<double>::of(simd::pexp((-z).packet)));
}

// The same to a relative 4e-6, in a third of the instructions of a general exponential. The clamp
// keeps the value and its slope, and their products, away from slow subnormal numbers.
inline Lanes<float> logistic(Lanes<float> z) {
    using V = Lanes<float>;
    constexpr float kLog2E = 1.44269504f;
    // Adding this rounds to an integer and leaves it, with the exponent's bias, in the low bits.
    constexpr float kRounder = 0x1.8p23f + 127;

    const V power = clamp(z, -30.f, 15.f) * -kLog2E;
    const V rounded = power + kRounder;
    const V rest = power - (rounded - kRounder);
    const V two_to_whole = V::of(shift_into_exponent(rounded.packet));
    V two_to_rest = 0.0095702296f;  // the minimax quartic on [-1/2, 1/2]
    for (const float coefficient : {0.055917986f, 0.24024741f, 0.69312179f, 0.99999926f})
        two_to_rest = mul_add(two_to_rest, rest, coefficient);
    return 1.f / mul_add(two_to_whole, two_to_rest, 1.f);
}

}  // namespace regulyn::ode
