// What the hardware is told in order to start a kernel.
#ifndef WAVELC_OBJECT_DESCRIPTOR_H
#define WAVELC_OBJECT_DESCRIPTOR_H

#include "object/compiled.h"

enum {
    DESCRIPTOR_BYTES = 64,
    DESCRIPTOR_ENTRY_OFFSET = 16, // Of the distance to the code, which is left zero.
    DESCRIPTOR_WAVE32_BIT = 458,
    CONFIG_WORDS = 10,
};

// AMDHSA's kernel descriptor, as bytes and as the directives inside .amdhsa_kernel.
void encode_descriptor(const Module *module, const CompiledFunction *kernel,
                       uint32_t words[DESCRIPTOR_BYTES / WORD_BYTES]);
void print_descriptor(const Module *module, const CompiledFunction *kernel, Buffer *out);

// With no operating system, pairs of a register and its value take its place, in .AMDGPU.config.
void encode_config(const Module *module, const CompiledFunction *function,
                   uint32_t words[CONFIG_WORDS]);

// The comments that llc puts after a function, which tools and tests read.
void print_resource_comments(const Module *module, const CompiledFunction *function, Buffer *out);

#endif
