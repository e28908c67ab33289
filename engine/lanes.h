// The only place that knows whether code runs on one lane (a CPU thread) or on 32 (a GPU warp).
//
// Code written on top of this header keeps to three rules:
//  - Outside FOR_LANES and lanes_deal(), every lane holds the same values and takes the same path.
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

// A word of any object, for copying it.
typedef uint64_t __attribute__((may_alias)) AnyWord;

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
#define UNROLLED _Pragma("unroll")
// Says that a pointer, read from memory, leads neither to a searcher nor to a lane's own stack.
template <typename Target> INLINE Target *outside(Target *pointer) {
    __builtin_assume(__isGlobal(pointer));
    return pointer;
}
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
// These are written as the instructions themselves, of which the compiler would make many more.
INLINE int highest_bit(uint64_t bits) {
    int index;
    asm("bfind.u64 %0, %1;" : "=r"(index) : "l"(bits));
    return index;
}
INLINE int highest_bit32(uint32_t bits) {
    int index;
    asm("bfind.u32 %0, %1;" : "=r"(index) : "r"(bits));
    return index;
}
INLINE uint32_t bits_from(uint64_t bits, int first) {
    uint32_t low;
    asm("{ .reg .u64 all; shr.u64 all, %1, %2; cvt.u32.u64 %0, all; }"
        : "=r"(low)
        : "l"(bits), "r"(first));
    return low;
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
    return *(const volatile uint32_t *)outside(at);
}
INLINE void shared_store32(uint32_t *at, uint32_t value) {
    *(volatile uint32_t *)outside(at) = value;
}
INLINE uint64_t shared_load64(const uint64_t *at) {
    return *(const volatile uint64_t *)outside(at);
}
INLINE void shared_store64(uint64_t *at, uint64_t value) {
    *(volatile uint64_t *)outside(at) = value;
}
INLINE uint32_t shared_add32(uint32_t *at, uint32_t value) {
    return atomicAdd(outside(at), value);
}
INLINE uint32_t shared_swap32(uint32_t *at, uint32_t value) {
    return atomicExch(outside(at), value);
}
INLINE uint64_t shared_add64(uint64_t *at, uint64_t value) {
    return atomicAdd((unsigned long long *)outside(at), value);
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
#define UNROLLED _Pragma("GCC unroll 8")
#define outside(pointer) (pointer)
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
INLINE int highest_bit32(uint32_t bits) {
    return 31 ^ __builtin_clz(bits);
}
INLINE uint32_t bits_from(uint64_t bits, int first) {
    return (uint32_t)(bits >> first);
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

enum { NO_BIT = -1 };

#if defined(SIMULATED_LANES) || (defined(__CUDACC__) && !defined(SINGLE_LANE))

#define LANES 32

#ifdef SIMULATED_LANES

int lane_id(void);
// Waits for all lanes, then returns the value that lane `source` passed in.
uint32_t lanes_read(uint32_t value, int source);

INLINE void lanes_sync(void) {
    lanes_read(0, 0);
}

// The value of the lane `span` below this one, or 0 if there is none.
INLINE uint32_t lanes_read_below(uint32_t value, int span) {
    uint32_t lower = lanes_read(value, (lane_id() - span) & (LANES - 1));
    return lane_id() >= span ? lower : 0;
}

// The place of the nth bit on lane n, or NO_BIT.
INLINE int lanes_nth_bit(uint64_t set) {
    for (int skip = lane_id(); skip > 0; skip--)
        set &= set - 1;
    return set ? lowest_bit(set) : NO_BIT;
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

INLINE uint32_t lanes_read_below(uint32_t value, int span) {
    asm volatile("{ .reg .pred exists; shfl.sync.up.b32 %0|exists, %0, %1, 0, -1;"
                 "  selp.b32 %0, %0, 0, exists; }"
                 : "+r"(value)
                 : "r"(span));
    return value;
}

// Each lane looks at two bits, and posts their places to the lanes that are to have them.
ONE_COPY int lanes_nth_bit(uint64_t set) {
    const int most_threads = 1024;
    static __shared__ uint8_t posted[most_threads];
    uint8_t *ours = posted + threadIdx.x / LANES * LANES;
    uint32_t low = (uint32_t)set, high = (uint32_t)(set >> 32), mine = 1U << lane_id();
    if (low & mine)
        ours[__popc(low & (mine - 1))] = (uint8_t)lane_id();
    if (high & mine)
        ours[__popc(low) + __popc(high & (mine - 1))] = (uint8_t)(lane_id() + 32);
    lanes_sync();
    int place = lane_id() < bit_count(set) ? posted[threadIdx.x] : NO_BIT;
    lanes_sync();
    return place;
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
    for (int span = 1; span < LANES; span *= 2)
        sum += lanes_read_below(sum, span);
    return sum - value;
}

// Takes up to one bit for each lane from a set of at most 32, which must not be empty. Returns the
// place of this lane's bit, or NO_BIT.
INLINE int lanes_deal(uint64_t *set) {
    int place = lanes_nth_bit(*set);
    *set = 0;
    return place;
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

INLINE int lanes_deal(uint64_t *set) {
    int place = lowest_bit(*set);
    *set &= *set - 1;
    return place;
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

// NOLINTBEGIN(bugprone-macro-parentheses): `index` is declared here
#define FOR_LANES(index, count)                                                                    \
    ROLLED                                                                                         \
    for (int index = lane_id(); index < (count); index += LANES)
// NOLINTEND(bugprone-macro-parentheses)

INLINE bool was_dealt(int place) {
    return LANES == 1 || place != NO_BIT;
}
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
