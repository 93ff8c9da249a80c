// How the library gives up. It never prints, exits or aborts: an error is recorded here and
// unwinds to the entry point, which frees the arenas and hands the message to the caller.
#ifndef WAVELC_BASE_FAILURE_H
#define WAVELC_BASE_FAILURE_H

#include "base/common.h"

#include <setjmp.h>

// One more than a byte offset into the input. Lines and columns are counted only on failure.
typedef uint32_t SourcePos;
#define NO_POSITION ((SourcePos)0)

typedef struct {
    jmp_buf unwind; // The entry point calls setjmp on this before anything can fail.
    SourcePos position;
    bool out_of_memory;
    char message[1024];
} Failure;

_Noreturn COLD void fail_at(Failure *failure, SourcePos position, const char *format, ...)
    PRINTF_LIKE(3);
_Noreturn COLD void fail_out_of_memory(Failure *failure);

// For a broken invariant of wavelc's own. It stays on in release builds, since an error is
// better than wrong code.
#define CHECK(failure, condition)                                                                  \
    (LIKELY(condition) ? (void)0                                                                   \
                       : fail_at(failure, NO_POSITION, "internal error: %s (%s:%d)", #condition,   \
                                 __FILE__, __LINE__))

#endif
