#include "tests/support/coroutine.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

// A stack that is used again may still be marked with the frames of a coroutine that never ended.
static void forget_frames(CoroutineStack *stack) {
#ifdef __SANITIZE_ADDRESS__
    ASAN_UNPOISON_MEMORY_REGION(stack, sizeof *stack);
#else
    (void)stack;
#endif
}

#ifdef NATIVE_COROUTINES

enum { SAVED_REGISTERS = 6 };

__asm__(".pushsection .text\n"
        ".globl coroutine_switch\n"
        "coroutine_switch:\n"
        "push %rbx; push %rbp; push %r12; push %r13; push %r14; push %r15\n"
        "mov %rsp, (%rdi)\n"
        "mov (%rsi), %rsp\n"
        "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbp; pop %rbx\n"
        "ret\n"
        ".popsection\n");

void coroutine_start(Coroutine *coroutine, CoroutineStack *stack, void (*entry)(void)) {
    forget_frames(stack);
    uintptr_t *top = stack->words + COROUTINE_STACK_WORDS;
    *--top = 0; // where a call would have put the return address
    *--top = (uintptr_t)entry;
    coroutine->stack_pointer = top - SAVED_REGISTERS;
}

#else

void coroutine_start(Coroutine *coroutine, CoroutineStack *stack, void (*entry)(void)) {
    forget_frames(stack);
    getcontext(coroutine);
    coroutine->uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof *stack};
    coroutine->uc_link = NULL;
    makecontext(coroutine, entry, 0);
}

void coroutine_switch(Coroutine *from, Coroutine *to) {
    swapcontext(from, to);
}

#endif
