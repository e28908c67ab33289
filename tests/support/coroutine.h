// Coroutines on one thread. swapcontext() makes a system call at every switch, and a simulated
// node takes thousands of switches, so x86-64 has a switch of its own.
#pragma once

#include <stdint.h>

#if defined(__x86_64__) && !defined(PORTABLE_COROUTINES)
#define NATIVE_COROUTINES
typedef struct {
    uintptr_t *stack_pointer;
} Coroutine;
#else
#include <ucontext.h>
typedef ucontext_t Coroutine;
#endif

// Not a power of two, or the tops of all stacks would compete for the same cache lines.
enum { COROUTINE_STACK_WORDS = 32768 + 136 };

typedef struct __attribute__((aligned(16))) {
    uintptr_t words[COROUTINE_STACK_WORDS];
} CoroutineStack;

// The first switch to the coroutine calls `entry`, which must never return.
void coroutine_start(Coroutine *coroutine, CoroutineStack *stack, void (*entry)(void));
void coroutine_switch(Coroutine *from, Coroutine *to);
