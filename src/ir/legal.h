// Legal IR: what the expansions leave, every later pass keeps, and instruction selection takes.
//
// Types
// - i1, i32, i64, float, double, and pointers of 32 or 64 bits.
// - half, with arithmetic only on chips with FEATURE_16_BIT_INSTS. Elsewhere it is a carrier, and
//   is converted to and from float.
// - i16, as a carrier. Other narrow integers and bfloat are gone.
// - Vectors of two or more 16-, 32- or 64-bit elements in up to 32 whole dwords, as carriers.
//   With FEATURE_PACKED_16_BIT_INSTS, <2 x half> also has fneg, fadd, fmul, fma, minnum, maxnum and
//   canonicalize. With FEATURE_PACKED_F32_INSTS, <2 x float> has fneg, fadd, fmul and fma.
//   With the former, <2 x i16> has add, sub, mul, the shifts, the minima and maxima, and the
//   saturating additions and subtractions.
// - The pair that HW_DIV_SCALE returns, which is only extracted from.
// A carrier is built, extracted from at a constant index, bitcast, loaded, stored, passed through
// a phi, and given to the intrinsics that take it. Scalar carriers and <2 x 16-bit> are selected
// too.
//
// Operations
// - Values in no block: CONSTANT, UNDEF, GLOBAL, ARGUMENT. A constant vector is a BUILD. A kernel's
//   ARGUMENT is a scalar of 32 or 64 bits; others are loaded from KERNARG_SEGMENT_PTR.
// - A plain function's ARGUMENT, a call's result and what is returned have types that fill their
//   registers, whatever the signature says, or void. A call's arguments are i32, one for each
//   register. What goes through the stack is loaded and stored.
// - i1: and, or, xor, select, phi; zext and sext to i32.
// - i32: add, sub, mul, the shifts, and, or, xor, icmp, select, the minima and maxima, abs, ctpop,
//   bitreverse, fshr, UMUL_HIGH, SMUL_HIGH, FIND_HIGH_BIT, FIND_LOW_BIT. Shifts take their amount
//   modulo the width.
// - i64: add, sub, mul, the shifts (by an i32 or an i64), and, or, xor, icmp, select.
// - Pointers: PTRADD with an i32 or i64 index, icmp, select, and ptrtoint and inttoptr at their own
//   width. addrspacecast between flat and any space, and between 64-bit spaces; null stays null
//   unless it has FLAG_NON_NEGATIVE, which says that the pointer is not null.
// - Casts: trunc, zext and sext among i16, i32 and i64; ANYEXT; fpext and fptrunc between half and
//   float and between float and double; to and from i32 for float and double; any bitcast.
// - Floats: fneg, fabs, copysign, fadd, fsub, fmul, fma, fcmp, select, canonicalize, ldexp by an
//   i32, and floor, ceil, trunc and roundeven where the chip has them. minnum and maxnum stand for
//   the bare instructions, so the expansion has quietened their operands where that is needed.
// - Where the chip has an instruction: sadd.sat and ssub.sat of i32, minimum and maximum.
// - The HW_ intrinsics and the other AMDGPU ones, at the types that the chip has an instruction
//   for. The cross-lane ones work on 32 bits.
// - Loads and stores: an i32 with `narrow_bytes`, a 16-bit carrier, or whole dwords that one
//   instruction can move in that address space at that alignment. Aligned to 4, global and constant
//   accesses may have up to 16 dwords; local ones may have 2 dwords, and 4 when aligned to 8.
// - The atomics that the chip has an instruction for, fences, static allocas, phis, br, ret and
//   unreachable. There is no switch, and the graph is reducible.
#ifndef WAVELC_IR_LEGAL_H
#define WAVELC_IR_LEGAL_H

#include "ir/function.h"
#include "isa/opcode.h"

// Whether one load or store of so many bytes is legal, by the rule above.
bool access_is_legal(const Chip *chip, unsigned space, uint32_t bytes, uint32_t alignment);

// The instruction for a float atomicrmw in an address space, or OP_NONE if the chip has none.
// A pair of bfloats has the type <2 x i16>. Only the instructions for LDS depend on `returns`.
Opcode float_atomic_opcode(const Chip *chip, unsigned space, AtomicOp op, Type type, bool returns);

#endif
