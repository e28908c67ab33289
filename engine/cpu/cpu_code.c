#include "engine/cpu/cpu_code.h"

#include "engine/base/clones.h"

extern const CpuCode CPU_CODE_plain, CPU_CODE_avx2, CPU_CODE_avx512, CPU_CODE_neon;

int cpu_codes(const CpuCode *codes[MAX_CPU_CODES]) {
    int count = 0;
    codes[count++] = &CPU_CODE_plain;
#if defined(__x86_64__)
    if (has_avx2())
        codes[count++] = &CPU_CODE_avx2;
    if (has_avx512())
        codes[count++] = &CPU_CODE_avx512;
#elif defined(__aarch64__)
    codes[count++] = &CPU_CODE_neon;
#endif
    return count;
}

const CpuCode *fastest_cpu_code(void) {
    const CpuCode *codes[MAX_CPU_CODES];
    return codes[cpu_codes(codes) - 1];
}

int evaluate_board(Network network, const Board *board) {
    Accumulator accumulator;
    CachedSides cached_sides;
    AccumulatorCache cache = {&cached_sides};
    return fastest_cpu_code()->evaluate(network, &cache, NULL, board, &accumulator, board);
}
