// The few operations on vectors of 16-bit neurons that inference needs, once for each processor.
// All of them give the same integers.
//
// vector_dot_squares(sum, neurons, weights) adds the squares of clipped neurons times their
// weights. 256 such terms fit 32 bits, and no part of a VectorSum gets more from one side's
// neurons.
#pragma once

#include "engine/base/lanes.h"

enum { ACTIVATION_MAX = 255 };

#if defined(__CUDACC__)

#define VECTOR_NAME "CUDA"
typedef uint32_t Offset; // into an array, of the width that the processor adds fastest
typedef uint4 Vector;
typedef int32_t VectorSum;

INLINE Vector vector_load(const int16_t *at) {
    return *(const Vector *)outside(at);
}
INLINE Vector vector_load_weights(const int16_t *at) {
    return __ldg((const Vector *)at);
}
INLINE void vector_store(int16_t *at, Vector value) {
    *(Vector *)outside(at) = value;
}
INLINE Vector vector_add(Vector a, Vector b) {
    return make_uint4(__vadd2(a.x, b.x), __vadd2(a.y, b.y), __vadd2(a.z, b.z), __vadd2(a.w, b.w));
}
INLINE Vector vector_subtract(Vector a, Vector b) {
    return make_uint4(__vsub2(a.x, b.x), __vsub2(a.y, b.y), __vsub2(a.z, b.z), __vsub2(a.w, b.w));
}

INLINE VectorSum vector_sum_zero(void) {
    return 0;
}
INLINE int64_t vector_sum_total(VectorSum sum) {
    return sum;
}

// A two-way dot product takes signed halves and unsigned bytes. Two of them, each with a byte of 0,
// multiply a pair of clipped neurons by their weights, and a third by the neurons again.
INLINE VectorSum activate_pair(VectorSum sum, uint32_t neurons, uint32_t weights) {
    uint32_t clipped = __vimin_s16x2_relu(neurons, ACTIVATION_MAX << 16 | ACTIVATION_MAX);
    uint32_t bytes = __byte_perm(clipped, 0, 0x2120), low, high; // first, second, 0, second
    asm("dp2a.lo.s32.u32 %0, %1, %2, 0;" : "=r"(low) : "r"(weights), "r"(clipped));
    asm("dp2a.hi.s32.u32 %0, %1, %2, 0;" : "=r"(high) : "r"(weights), "r"(bytes));
    asm("dp2a.lo.s32.u32 %0, %1, %2, %0;"
        : "+r"(sum)
        : "r"(__byte_perm(low, high, 0x5410)), "r"(bytes));
    return sum;
}

INLINE VectorSum vector_dot_squares(VectorSum sum, Vector neurons, Vector weights) {
    sum = activate_pair(activate_pair(sum, neurons.x, weights.x), neurons.y, weights.y);
    return activate_pair(activate_pair(sum, neurons.z, weights.z), neurons.w, weights.w);
}

#else

typedef size_t Offset;

#if defined(__AVX2__) && !defined(PLAIN_VECTORS)

#include <immintrin.h>
#ifdef __AVX512BW__
#define VECTOR_NAME "AVX-512"
#define X86(operation) _mm512_##operation
typedef __m512i Vector;
#else
#define VECTOR_NAME "AVX2"
#define X86(operation) _mm256_##operation
typedef __m256i Vector;
#endif
typedef Vector VectorSum;
typedef int32_t SumPart;

INLINE Vector vector_add(Vector a, Vector b) {
    return X86(add_epi16)(a, b);
}
INLINE Vector vector_subtract(Vector a, Vector b) {
    return X86(sub_epi16)(a, b);
}
// A clipped neuron times a weight fits 16 bits; multiplying by the neuron again widens it.
INLINE VectorSum vector_dot_squares(VectorSum sum, Vector neurons, Vector weights) {
    Vector clipped =
        X86(min_epi16)(X86(max_epi16)(neurons, (Vector){0}), X86(set1_epi16)(ACTIVATION_MAX));
    return X86(add_epi32)(sum, X86(madd_epi16)(X86(mullo_epi16)(clipped, weights), clipped));
}

#elif defined(__aarch64__) && !defined(PLAIN_VECTORS)

#include <arm_neon.h>
#define VECTOR_NAME "NEON"
typedef int16x8_t Vector;
typedef int32x4_t VectorSum;
typedef int32_t SumPart;

INLINE Vector vector_add(Vector a, Vector b) {
    return vaddq_s16(a, b);
}
INLINE Vector vector_subtract(Vector a, Vector b) {
    return vsubq_s16(a, b);
}
INLINE VectorSum vector_dot_squares(VectorSum sum, Vector neurons, Vector weights) {
    Vector clipped = vminq_s16(vmaxq_s16(neurons, vdupq_n_s16(0)), vdupq_n_s16(ACTIVATION_MAX));
    Vector weighted = vmulq_s16(clipped, weights);
    sum = vmlal_s16(sum, vget_low_s16(weighted), vget_low_s16(clipped));
    return vmlal_high_s16(sum, weighted, clipped);
}

#else

#define VECTOR_NAME "plain"
// As wide as a GPU lane's vector, so that simulated lanes divide the neurons as real ones do.
typedef uint16_t Vector __attribute__((vector_size(16), may_alias));
typedef int64_t VectorSum, SumPart;

INLINE Vector vector_add(Vector a, Vector b) {
    return a + b;
}
INLINE Vector vector_subtract(Vector a, Vector b) {
    return a - b;
}
INLINE VectorSum vector_dot_squares(VectorSum sum, Vector neurons, Vector weights) {
    int32_t terms = 0;
    for (size_t i = 0; i < sizeof(Vector) / sizeof(int16_t); i++) {
        int16_t clipped = (int16_t)clamp_int((int16_t)neurons[i], 0, ACTIVATION_MAX);
        terms += (int16_t)(clipped * (int16_t)weights[i]) * clipped;
    }
    return sum + terms;
}

#endif

INLINE VectorSum vector_sum_zero(void) {
    return (VectorSum){0};
}
INLINE Vector vector_load(const int16_t *at) {
    return *(const Vector *)at;
}
INLINE Vector vector_load_weights(const int16_t *at) {
    return vector_load(at);
}
INLINE void vector_store(int16_t *at, Vector value) {
    *(Vector *)at = value;
}

INLINE int64_t vector_sum_total(VectorSum sum) {
    enum { PART_BYTES = sizeof(SumPart), PARTS = sizeof(VectorSum) / PART_BYTES };
    SumPart parts[PARTS];
    __builtin_memcpy(parts, &sum, sizeof parts);
    int64_t total = 0;
    for (int i = 0; i < PARTS; i++)
        total += parts[i];
    return total;
}

#endif

enum {
    VECTOR_BYTES = sizeof(Vector),
    VECTOR_NEURONS = VECTOR_BYTES / sizeof(int16_t),
    VECTOR_STRIDE = LANES * VECTOR_NEURONS, // from one of a lane's vectors to its next
};

// Where this lane's vector is, of those that begin at a neuron.
INLINE Offset lanes_offset(int first) {
    return (Offset)first + (Offset)lane_id() * VECTOR_NEURONS;
}
