// Compiles the functions of a module on several threads, to the same bytes as on one.
#ifndef WAVELC_DRIVER_THREADS_H
#define WAVELC_DRIVER_THREADS_H

#include "driver/compilation.h"

// The other threads' memory, which is kept from one compilation to the next. Start it zeroed.
typedef struct {
    struct Worker *first;
    _Atomic(atomic_bool *) claims; // Of the present compilation.
} Workers;

// Whether the options ask for threads, and for nothing that lists the passes in order.
bool wants_threads(const Compilation *compilation);

// Does what compile_module does. It returns false, and does not unwind, if only one thread can give
// the exact result. The compilation must then begin again.
bool compile_on_threads(Compilation *compilation, Workers *workers);

void free_workers(Workers *workers);

#endif
