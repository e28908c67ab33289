// The only place that knows whether code runs on one lane (a CPU thread) or on 32 (a GPU warp).
//
// Code written on top of this header keeps to three rules:
//  - Outside FOR_LANES and lane_share(), every lane holds the same values and takes the same path.
//  - "Uniform" state (a Searcher and its frames) is written by all lanes alike, and only there.
//  - All other memory is written by one lane, with lanes_sync() between a write and the reads of
//    other lanes, before and after it.
//
// SINGLE_LANE gives each GPU thread a lane of its own. SIMULATED_LANES runs the 32-lane form on
// coroutines, for tests.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Sixteen bytes that move together where the hardware allows it. They may tear elsewhere.
typedef struct __attribute__((aligned(16))) {
    uint64_t first, second;
} WordPair;

#define RARELY(condition) __builtin_expect(!!(condition), 0)

// ---- The processor: bit counting, and memory that other searchers use too.

#ifdef __CUDACC__

#define ON_HOST 0
#define INLINE static __device__ __forceinline__
// Warps are held back most by fetching instructions, so the search's code must stay small: what it
// needs in several places exists once, and loops stay rolled.
#ifdef SINGLE_LANE
#define ONE_COPY INLINE
#else
#define ONE_COPY static __device__ __noinline__
#endif
#define ROLLED _Pragma("unroll 1")
// A table that lives in shared memory. A kernel fills it with LOAD_LOOKUP_TABLE before any use.
#define LOOKUP_TABLE(type, name, size, ...)                                                        \
    static __device__ const type name##_SOURCE[size] = {__VA_ARGS__};                              \
    static __shared__ type name[size]
#define LOAD_LOOKUP_TABLE(name)                                                                    \
    for (unsigned i = threadIdx.x; i < sizeof(name) / sizeof((name)[0]); i += blockDim.x)          \
        (name)[i] = name##_SOURCE[i];                                                              \
    __syncthreads()

INLINE int bit_count(uint64_t bits) {
    return __popcll(bits);
}
INLINE int lowest_bit(uint64_t bits) {
    return __popcll(~bits & (bits - 1));
}
INLINE int highest_bit(uint64_t bits) {
    return 63 - __clzll((long long)bits);
}
INLINE uint64_t multiply_high(uint64_t a, uint64_t b) {
    return __umul64hi(a, b);
}
INLINE void prefetch(const void *address) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

INLINE int shared_load16(const int16_t *at) {
    return __ldcg(at);
}
INLINE void shared_store16(int16_t *at, int value) {
    __stcg(at, (int16_t)value);
}
INLINE uint32_t shared_load32(const uint32_t *at) {
    return *(const volatile uint32_t *)at;
}
INLINE void shared_store32(uint32_t *at, uint32_t value) {
    *(volatile uint32_t *)at = value;
}
INLINE uint64_t shared_load64(const uint64_t *at) {
    return *(const volatile uint64_t *)at;
}
INLINE void shared_store64(uint64_t *at, uint64_t value) {
    *(volatile uint64_t *)at = value;
}
INLINE uint32_t shared_add32(uint32_t *at, uint32_t value) {
    return atomicAdd(at, value);
}
INLINE uint32_t shared_swap32(uint32_t *at, uint32_t value) {
    return atomicExch(at, value);
}
INLINE uint64_t shared_add64(uint64_t *at, uint64_t value) {
    return atomicAdd((unsigned long long *)at, value);
}

INLINE WordPair shared_load_pair(const WordPair *at) {
    WordPair pair;
    asm volatile("ld.volatile.global.v2.u64 {%0, %1}, [%2];"
                 : "=l"(pair.first), "=l"(pair.second)
                 : "l"(at));
    return pair;
}

INLINE void shared_store_pair(WordPair *at, WordPair pair) {
    asm volatile("st.volatile.global.v2.u64 [%0], {%1, %2};" ::"l"(at), "l"(pair.first),
                 "l"(pair.second));
}

// Orders this lane's accesses as other searchers see them.
INLINE void shared_fence(void) {
    __threadfence();
}

// The two halves of a hand-over between a device and the host.
INLINE uint32_t acquire_word(const uint32_t *at) {
    uint32_t value = shared_load32(at);
    __threadfence_system();
    return value;
}

INLINE void release_word(uint32_t *at, uint32_t value) {
    __threadfence_system();
    shared_store32(at, value);
}

#else

#define ON_HOST 1
#define INLINE static inline __attribute__((always_inline, unused))
#define ONE_COPY INLINE
#define ROLLED
#define LOOKUP_TABLE(type, name, size, ...) static const type name[size] = {__VA_ARGS__}

INLINE int bit_count(uint64_t bits) {
    return __builtin_popcountll(bits);
}
INLINE int lowest_bit(uint64_t bits) {
    return __builtin_ctzll(bits);
}
INLINE int highest_bit(uint64_t bits) {
    return 63 ^ __builtin_clzll(bits);
}
INLINE uint64_t multiply_high(uint64_t a, uint64_t b) {
    return (uint64_t)((__uint128_t)a * b >> 64);
}
INLINE void prefetch(const void *address) {
    __builtin_prefetch(address);
}

INLINE int shared_load16(const int16_t *at) {
    return __atomic_load_n(at, __ATOMIC_RELAXED);
}
INLINE void shared_store16(int16_t *at, int value) {
    __atomic_store_n(at, (int16_t)value, __ATOMIC_RELAXED);
}
INLINE uint32_t shared_load32(const uint32_t *at) {
    return __atomic_load_n(at, __ATOMIC_RELAXED);
}
INLINE void shared_store32(uint32_t *at, uint32_t value) {
    __atomic_store_n(at, value, __ATOMIC_RELAXED);
}
INLINE uint64_t shared_load64(const uint64_t *at) {
    return __atomic_load_n(at, __ATOMIC_RELAXED);
}
INLINE void shared_store64(uint64_t *at, uint64_t value) {
    __atomic_store_n(at, value, __ATOMIC_RELAXED);
}
INLINE uint32_t shared_add32(uint32_t *at, uint32_t value) {
    return __atomic_fetch_add(at, value, __ATOMIC_RELAXED);
}
INLINE uint32_t shared_swap32(uint32_t *at, uint32_t value) {
    return __atomic_exchange_n(at, value, __ATOMIC_ACQ_REL);
}
INLINE uint64_t shared_add64(uint64_t *at, uint64_t value) {
    return __atomic_fetch_add(at, value, __ATOMIC_RELAXED);
}

INLINE WordPair shared_load_pair(const WordPair *at) {
    WordPair pair;
    pair.second = shared_load64(&at->second);
    pair.first = shared_load64(&at->first);
    return pair;
}

INLINE void shared_store_pair(WordPair *at, WordPair pair) {
    shared_store64(&at->first, pair.first);
    shared_store64(&at->second, pair.second);
}

// On the host, searchers that share more than the table take turns on one thread.
INLINE void shared_fence(void) {
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

INLINE uint32_t acquire_word(const uint32_t *at) {
    return __atomic_load_n(at, __ATOMIC_ACQUIRE);
}
INLINE void release_word(uint32_t *at, uint32_t value) {
    __atomic_store_n(at, value, __ATOMIC_RELEASE);
}

#endif

// ---- The lanes: who am I, and what do all of us hold together?

#if defined(SIMULATED_LANES) || (defined(__CUDACC__) && !defined(SINGLE_LANE))

#define LANES 32

#ifdef SIMULATED_LANES

int lane_id(void);
// Waits for all lanes, then returns the value that lane `source` passed in.
uint32_t lanes_read(uint32_t value, int source);

INLINE void lanes_sync(void) {
    lanes_read(0, 0);
}

#else

#define ALL_LANES 0xFFFFFFFFU

INLINE int lane_id(void) {
    return (int)(threadIdx.x % LANES);
}
INLINE uint32_t lanes_read(uint32_t value, int source) {
    return __shfl_sync(ALL_LANES, value, source);
}
INLINE void lanes_sync(void) {
    __syncwarp();
}

#endif

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800

INLINE uint32_t lanes_sum(uint32_t value) {
    return __reduce_add_sync(ALL_LANES, value);
}
INLINE uint32_t lanes_max(uint32_t value) {
    return __reduce_max_sync(ALL_LANES, value);
}
INLINE uint32_t lanes_or(uint32_t value) {
    return __reduce_or_sync(ALL_LANES, value);
}

#else

INLINE uint32_t lanes_sum(uint32_t value) {
    for (int span = 1; span < LANES; span *= 2)
        value += lanes_read(value, lane_id() ^ span);
    return value;
}

INLINE uint32_t lanes_max(uint32_t value) {
    for (int span = 1; span < LANES; span *= 2) {
        uint32_t other = lanes_read(value, lane_id() ^ span);
        value = other > value ? other : value;
    }
    return value;
}

INLINE uint32_t lanes_or(uint32_t value) {
    for (int span = 1; span < LANES; span *= 2)
        value |= lanes_read(value, lane_id() ^ span);
    return value;
}

#endif

// The sum of the values of all lower lanes.
INLINE uint32_t lanes_sum_before(uint32_t value) {
    uint32_t sum = value;
    for (int span = 1; span < LANES; span *= 2) {
        uint32_t lower = lanes_read(sum, (lane_id() - span) & (LANES - 1));
        sum += lane_id() >= span ? lower : 0;
    }
    return sum - value;
}

// Deals out a set of at most 32 bits: lane n gets the nth one, found by halving.
ONE_COPY uint64_t lane_share(uint64_t set) {
    int skip = lane_id(), low_count = bit_count((uint32_t)set);
    int at = skip >= low_count ? 32 : 0;
    uint32_t bits = (uint32_t)(set >> at);
    skip -= at ? low_count : 0;
    for (int span = 16; span > 0; span /= 2) {
        int below = bit_count(bits & ((1U << span) - 1));
        if (skip >= below) {
            skip -= below;
            bits >>= span;
            at += span;
        }
    }
    return (uint64_t)(skip == 0 ? bits & 1 : 0) << at;
}

// True while any lane has more of its share to work on. Here a share is one bit: never.
INLINE bool lanes_share_remains(uint64_t rest) {
    (void)rest;
    return false;
}

#else

#define LANES 1

INLINE int lane_id(void) {
    return 0;
}
INLINE void lanes_sync(void) {}
INLINE uint32_t lanes_sum(uint32_t value) {
    return value;
}
INLINE uint32_t lanes_max(uint32_t value) {
    return value;
}
INLINE uint32_t lanes_or(uint32_t value) {
    return value;
}
INLINE uint64_t lane_share(uint64_t set) {
    return set;
}
INLINE bool lanes_share_remains(uint64_t rest) {
    return rest != 0;
}

INLINE uint32_t lanes_read(uint32_t value, int source) {
    (void)source;
    return value;
}

INLINE uint32_t lanes_sum_before(uint32_t value) {
    (void)value;
    return 0;
}

#endif

// NOLINTNEXTLINE(bugprone-macro-parentheses): `index` is declared here
#define FOR_LANES(index, count)                                                                    \
    ROLLED                                                                                         \
    for (int index = lane_id(); index < (count); index += LANES)

INLINE bool is_first_lane(void) {
    return lane_id() == 0;
}
INLINE uint32_t lanes_first(uint32_t value) {
    return lanes_read(value, 0);
}
INLINE uint32_t lanes_min(uint32_t value) {
    return ~lanes_max(~value);
}
INLINE uint64_t lanes_or64(uint64_t value) {
    uint64_t high = lanes_or((uint32_t)(value >> 32));
    return high << 32 | lanes_or((uint32_t)value);
}

INLINE int min_int(int a, int b) {
    return a < b ? a : b;
}
INLINE int max_int(int a, int b) {
    return a > b ? a : b;
}
INLINE int abs_int(int value) {
    return value < 0 ? -value : value;
}
INLINE int clamp_int(int value, int low, int high) {
    return min_int(max_int(value, low), high);
}
