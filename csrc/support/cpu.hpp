// Which instruction sets both the CPU and the operating system support.
#pragma once

#if defined(_MSC_VER) && defined(_M_X64)
#include <intrin.h>
#endif

namespace regulyn {

#if defined(_MSC_VER) && defined(_M_X64)

// Bit positions: Intel SDM, volume 2A, CPUID.
inline bool has_bits(int leaf, int output, unsigned bits) {
    int registers[4];
    __cpuidex(registers, leaf, 0);
    return (static_cast<unsigned>(registers[output]) & bits) == bits;
}
inline bool has_avx2() {
    const unsigned fma_osxsave = 1u << 12 | 1u << 27;
    return has_bits(1, 2, fma_osxsave) && (_xgetbv(0) & 0x6) == 0x6 && has_bits(7, 1, 1u << 5);
}
inline bool has_avx512() {
    const unsigned f_dq_bw_vl = 1u << 16 | 1u << 17 | 1u << 30 | 1u << 31;
    return has_avx2() && (_xgetbv(0) & 0xe6) == 0xe6 && has_bits(7, 1, f_dq_bw_vl);
}

#elif defined(__x86_64__)

inline bool has_avx2() { return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"); }
inline bool has_avx512() {
    return has_avx2() && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
           __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw");
}

#else

inline bool has_avx2() { return false; }
inline bool has_avx512() { return false; }

#endif

}  // namespace regulyn
