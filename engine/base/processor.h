// What differs between a CPU and a GPU, apart from the lanes: hints for the compiler, bit counting,
// and memory that other searchers use too.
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

enum { CACHE_LINE_BYTES = 64 }; // of a CPU

#define MEGABYTE ((size_t)1 << 20)

#define RARELY(condition) __builtin_expect(!!(condition), 0)

// States what must hold. It is checked under the sanitizers and where CHECK_INVARIANTS is defined,
// as in the unit tests; elsewhere it is only compiled.
#if defined(CHECK_INVARIANTS) || defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#include <assert.h>
#define INVARIANT(condition) assert(condition)
#else
#define INVARIANT(condition) ((void)sizeof(!(condition)))
#endif

#ifdef __CUDACC__

#include <type_traits>

#define ON_HOST 0
#define INLINE static __device__ __forceinline__
// Warps are held back most by fetching instructions, so the search's code must stay small: what it
// needs in several places exists once, and loops stay rolled.
#ifdef SINGLE_LANE
#define ONE_COPY INLINE
#define OUT_OF_LINE INLINE
#else
#define ONE_COPY static __device__ __noinline__
// A processor fetches some 45 instructions past each branch that it takes, and the compiler leaves
// rare cases where they stand, so they are called instead. Functions are laid out by their mangled
// names: not being static keeps these apart from those above.
#define OUT_OF_LINE inline __device__ __noinline__
#ifdef __CUDACC_RDC__
#error "Each kernel's file compiles these functions differently, so device code must not be linked"
#endif
#endif
#define ROLLED _Pragma("unroll 1")
#define UNROLLED _Pragma("unroll")
// Says that a pointer, read from memory, leads neither to a searcher nor to a lane's own stack.
template <typename Target> INLINE Target *outside(Target *pointer) {
    __builtin_assume(__isGlobal(pointer));
    return pointer;
}
// Keeps the compiler from using what it knows of a value's width. It would otherwise work in 16
// bits, for which the processor has no instructions.
INLINE int as_word(int value) {
    asm("" : "+r"(value));
    return value;
}
// A small field that is a whole word once it is read.
template <typename Stored, typename Read> struct Narrow {
    Stored stored;
    __device__ __forceinline__ operator Read() const {
        return (Read)as_word(stored);
    }
    __device__ __forceinline__ Read operator=(Read value) {
        stored = (Stored)value;
        return value;
    }
};
#define NARROW(stored, read) Narrow<stored, read>
// A pointer into a searcher, as a parameter of a ONE_COPY function: it has 32 bits instead of 64.
template <typename Target> struct Near {
    uint32_t address;
    __device__ __forceinline__ Near(Target *pointer)
        : address((uint32_t)__cvta_generic_to_shared(pointer)) {}
    template <typename Other>
    __device__ __forceinline__ Near(Near<Other> other) : address(other.address) {
        static_assert(std::is_convertible_v<Other *, Target *>);
    }
    __device__ __forceinline__ operator Target *() const {
        return (Target *)__cvta_shared_to_generic(address);
    }
    __device__ __forceinline__ Target *operator->() const {
        return *this;
    }
};
#define NEAR_POINTER(type) Near<type>
// `&array[index]` in one instruction, for an array outside the searcher.
template <typename Element> INLINE Element *element_at(Element *array, int index) {
    asm("mad.wide.s32 %0, %1, %2, %0;" : "+l"(array) : "r"(index), "n"((int)sizeof(Element)));
    return outside(array);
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
INLINE int highest_bit32(uint32_t bits) {
    int index;
    asm("bfind.u32 %0, %1;" : "=r"(index) : "r"(bits));
    return index;
}
INLINE int highest_bit(uint64_t bits) {
    int index;
    asm("{ .reg .u32 low, high; .reg .pred is_high; mov.b64 {low, high}, %1;"
        "  setp.ne.u32 is_high, high, 0; selp.b32 low, high, low, is_high;"
        "  bfind.u32 %0, low; @is_high add.s32 %0, %0, 32; }"
        : "=r"(index)
        : "l"(bits));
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
// These spare the code with which the compiler would pool the additions of several lanes.
INLINE void shared_increment32(uint32_t *at) {
    atomicInc(outside(at), INT32_MAX);
}
INLINE void shared_decrement32(uint32_t *at) {
    atomicDec(outside(at), INT32_MAX);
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

// Other searchers see this store after all of the lane's earlier accesses.
INLINE void shared_release32(uint32_t *at, uint32_t value) {
    shared_fence();
    shared_store32(at, value);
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
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define INLINE static inline __attribute__((unused)) // instrumenting every copy takes minutes
#else
#define INLINE static inline __attribute__((always_inline, unused))
#endif
#define ONE_COPY INLINE
#define OUT_OF_LINE INLINE
#define ROLLED
#define UNROLLED _Pragma("GCC unroll 32")
#define outside(pointer) (pointer)
#define as_word(value) (value)
#define NARROW(stored, read) stored
#define NEAR_POINTER(type) type *
#define element_at(array, index) ((array) + (index))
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
INLINE void shared_increment32(uint32_t *at) {
    shared_add32(at, 1);
}
INLINE void shared_decrement32(uint32_t *at) {
    shared_add32(at, UINT32_MAX);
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

INLINE void shared_fence(void) {
#ifndef __SANITIZE_THREAD__ // which knows no fences, and needs none between atomic accesses
    __atomic_thread_fence(__ATOMIC_ACQ_REL);
#endif
}

INLINE void shared_release32(uint32_t *at, uint32_t value) {
    __atomic_store_n(at, value, __ATOMIC_RELEASE);
}

INLINE uint32_t acquire_word(const uint32_t *at) {
    return __atomic_load_n(at, __ATOMIC_ACQUIRE);
}
INLINE void release_word(uint32_t *at, uint32_t value) {
    __atomic_store_n(at, value, __ATOMIC_RELEASE);
}

#endif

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
