// What the files of the expansion share. expand.c says how they work together.
#ifndef WAVELC_EXPAND_EXPANDER_H
#define WAVELC_EXPAND_EXPANDER_H

#include "isa/opcode.h"
#include "opt/fold.h"

// A phi whose operands are converted at the end, when all of them exist.
typedef struct {
    ValueId phi;
    ValueId *parts; // The phis that take its place, or NULL if it stays whole.
} PendingPhi;

typedef struct {
    ValueId quotient;
    ValueId remainder;
} Division;

// One that has blocks of its own, where numbering the values would not find its twin.
typedef struct {
    ValueId numerator;
    ValueId divisor;
    bool is_signed;
    Division result;
} LongDivision;

typedef struct {
    Folder folder;
    Function *function;
    const Chip *chip;
    const TypeTable *types;
    VEC(PendingPhi) pending_phis;
    uint64_t *whole_phis;
    IndexList sign_extended_loads;
    ValueId result_address; // Where the function's result goes, if not in registers.
    ValueId variadic_arguments;
    ValueId searched_for_allocas; // No value before this one is a dynamic alloca.
    const uint32_t *use_counts;   // From before the pass, and only where they matter.
    bool result_is_unused;        // Of the instruction that is being expanded. False if not known.
    bool changed;
    bool added_blocks;
    VEC(LongDivision) long_divisions; // Each in the block that the one before it ended in.
    BlockId after_long_division;
} Expander;

// What an expand_ function returns for an operation that is legal as it is.
#define ALREADY_LEGAL NO_VALUE

// In the order of how much has to be done.
typedef enum {
    CLASS_PLAIN,
    CLASS_NARROW, // Computed in the low bits of an i32 or i64: odd widths, i8, i16 and bfloat.
    CLASS_WIDE,   // Computed in dwords: integers and pointers of more than 64 bits.
    CLASS_COMPOSITE,
} TypeClass;

static inline TypeClass type_class(Type type) {
    if (type == TYPE_I32 || type == TYPE_F32 || type == TYPE_VOID)
        return CLASS_PLAIN;
    if (type_is_aggregate(type) || type_is_vector(type))
        return CLASS_COMPOSITE;
    unsigned bits = type_element_bits(type);
    if (bits > 64)
        return CLASS_WIDE;
    bool is_odd_integer = type_is_integer(type) && bits != 1 && bits != 64;
    return is_odd_integer || type == TYPE_BF16 ? CLASS_NARROW : CLASS_PLAIN;
}

enum {
    MAX_CARRIER_DWORDS = 32
};

// Whether legal IR may have a vector of this type.
static inline bool type_is_tuple(Type type) {
    if (!type_is_vector(type) || type_length(type) < 2 || type_kind(type) == KIND_BFLOAT)
        return false;
    unsigned element = type_element_bits(type);
    return (element == 16 || element == 32 || element == 64) && type_bits(type) % 32 == 0 &&
           type_bits(type) <= 32 * MAX_CARRIER_DWORDS;
}

// Such elements share their dwords.
static inline bool has_small_elements(Type vector) {
    return type_element_bits(vector) == 8 || type_element_bits(vector) == 16;
}

// Whether legal IR may have a value of this type, if only to carry it.
static inline bool type_is_carried(Type type) {
    return type_class(type) == CLASS_PLAIN || type == TYPE_I16 || type_is_tuple(type);
}

static inline Value *value_of(const Expander *pass, ValueId id) {
    return ir_value(pass->function, id);
}

static inline Type type_of(const Expander *pass, ValueId id) {
    return ir_type(pass->function, id);
}

static inline Known known_of(Expander *pass, ValueId id) {
    return known_bits(&pass->folder.known, id);
}

static inline ValueId *new_values(const Expander *pass, size_t count) {
    return NEW_ARRAY(pass->function->scratch, ValueId, count);
}

// Whether it may keep any. surely_keeps_denormals says whether it can count on them.
static inline bool keeps_f32_denormals(const Expander *pass) {
    return pass->function->global->attributes.f32_denormals != DENORMALS_FLUSHED;
}

// The result of an expansion that has none, such as a store's.
static inline ValueId no_result(const Expander *pass) {
    return ir_undef(pass->function, TYPE_VOID);
}

// expand.c

// The highest class among the result and the operands.
TypeClass operation_class(const Expander *pass, const Value *value);
// Fails with "'OPERATION' of TYPE is not supported".
_Noreturn void refuse_operation(const Expander *pass, const Value *value, Type type);
_Noreturn void refuse_type(const Expander *pass, const char *what, Type type);
// A BUILD in no block, for a value of a type that legal IR lacks.
ValueId new_stand_in(Expander *pass, Type type, const ValueId *operands, uint32_t count);

// dwords.c: any scalar or vector as a string of bits. Those past its end are arbitrary.

ValueId dword_of(Expander *pass, ValueId value, unsigned index);
// All the dwords of a value. The last is filled up by IR_ZEXT, IR_SEXT (scalars) or IR_ANYEXT.
ValueId *dwords_of(Expander *pass, ValueId value, Op extension);
ValueId value_from_dwords(Expander *pass, Type type, const ValueId *dwords, unsigned first_bit);
// The same bits as another type, which has no more dwords.
ValueId reinterpret_bits(Expander *pass, Type type, ValueId value);
ValueId join_dwords(Expander *pass, ValueId low, ValueId high);
ValueId expand_bitcast(Expander *pass, const Value *value);

// composites.c

uint32_t count_members(const Expander *pass, Type type);
// Fails if the type is too large or too deeply nested to be taken apart.
void require_modest_type(const Expander *pass, Type type);
ValueId member_of(Expander *pass, ValueId whole, uint32_t index);
ValueId assemble_members(Expander *pass, Type type, const ValueId *members);
// A value of a carried type as legal IR has it: a constant vector becomes a BUILD.
ValueId as_carrier(Expander *pass, ValueId value);
ValueId expand_member_operation(Expander *pass, const Value *value);
// Takes an IR_INSERT whose operands are not resolved yet. If it alone uses the insert before it,
// it takes over that one's stand-in, so that filling a large value does not copy it at each step.
bool insert_in_place(Expander *pass, ValueId id);

// elementwise.c

ValueId expand_reduction(Expander *pass, const Value *value);
ValueId expand_first_nonzero(Expander *pass, const Value *value);
ValueId expand_elementwise(Expander *pass, const Value *value);

// parts.c: any value as a list of plain ones, for what only moves it.

// The set of vector phis that are better not split, or NULL if there are no vector phis.
uint64_t *find_whole_phis(const Expander *pass);
void split_phis(Expander *pass, BlockId block);
// Puts phis of plain types at the end of the phi's block, and returns the value that they make.
ValueId split_phi(Expander *pass, ValueId phi);
void finish_phis(Expander *pass);
ValueId expand_select(Expander *pass, const Value *value);

// narrow.c

// The i32 or i64 that holds an integer or a bfloat, filled up by IR_ZEXT, IR_SEXT or IR_ANYEXT.
ValueId promoted(Expander *pass, ValueId value, Op extension);
// The reverse: the low bits of an i32 or i64 as `type`.
ValueId narrowed(Expander *pass, Type type, ValueId value);
ValueId extend_in_place(Expander *pass, ValueId value, unsigned width, Op extension);
ValueId expand_narrow(Expander *pass, const Value *value);
void sign_extend_in_loads(Expander *pass);

// control.c: new blocks in the middle of the one being written.

typedef struct {
    BlockId first;
    BlockId after;
} Region;

typedef struct {
    ValueId phi;
    ValueId value;
} LoopVariable;

// What is emitted until close_loop runs at least once, and again while `repeat` holds. It must stay
// one block.
Region open_loop(Expander *pass);
LoopVariable loop_variable(Expander *pass, Region loop, ValueId initial);
void close_loop(Expander *pass, Region loop, ValueId repeat);
// After close_loop: what the variable holds in the next round.
void set_next_value(Expander *pass, LoopVariable variable, ValueId next);
// What is emitted until close_guard runs only if `condition` holds.
Region open_guard(Expander *pass, ValueId condition);
void close_guard(Expander *pass, Region guard);
// Straight after close_guard: one value or the other, by the way taken.
ValueId guarded_value(Expander *pass, ValueId if_skipped, ValueId if_run);

// memory.c

void load_kernel_arguments(Expander *pass);
// The access of the part that lies so many bytes in.
Access access_at(Access access, uint64_t offset);
ValueId emit_load(Expander *pass, Type type, ValueId pointer, Access access);
void emit_store(Expander *pass, ValueId pointer, ValueId value, Access access);
ValueId expand_load(Expander *pass, const Value *value);
ValueId expand_store(Expander *pass, const Value *value);
ValueId expand_masked_access(Expander *pass, const Value *value);

// buffers.c, images.c and intrinsics.c

ValueId expand_image_access(Expander *pass, const Value *value);
ValueId expand_buffer_resource(Expander *pass, const Value *value);
ValueId expand_buffer_access(Expander *pass, const Value *value);
// Any operation that no other file knows.
ValueId expand_intrinsic(Expander *pass, const Value *value);

// fat_pointers.c

static inline bool is_fat_pointer(const Expander *pass, ValueId id) {
    return type_of(pass, id) == pointer_type(SPACE_BUFFER_FAT);
}

ValueId fat_pointer_to(Expander *pass, ValueId resource);
ValueId advance_fat_pointer(Expander *pass, ValueId pointer, ValueId bytes, unsigned flags);
// An IR_LOAD or IR_STORE that would be legal in global memory.
ValueId move_through_fat_pointer(Expander *pass, Op op, Type type, const ValueId *operands,
                                 Access access);
// An atomic that the chip has a buffer instruction for.
ValueId update_through_fat_pointer(Expander *pass, const Value *value);
ValueId load_to_lds_through_fat_pointer(Expander *pass, const Value *value);

// stack.c

// `base` is IR_INCOMING_STACK or IR_FRAME_END.
ValueId stack_address(Expander *pass, Op base, uint32_t offset);
// Where a callee's frame would start.
ValueId stack_top(Expander *pass);
ValueId expand_stack_operation(Expander *pass, const Value *value);

// convention.c

void receive_function_arguments(Expander *pass);
ValueId expand_call(Expander *pass, const Value *value);
ValueId expand_return(Expander *pass, const Value *value);

// Each of these has the file of its name, and takes scalars unless it says otherwise.

ValueId expand_atomic(Expander *pass, const Value *value);          // Of any type.
ValueId expand_boundary(Expander *pass, const Value *value);        // Of any types.
ValueId expand_inline_asm_call(Expander *pass, const Value *value); // In boundary.c too.
ValueId expand_bulk_memory(Expander *pass, const Value *value);
ValueId expand_pattern_fill(Expander *pass, const Value *value); // In bulk_memory.c too.
ValueId expand_conversion(Expander *pass, const Value *value);
ValueId expand_division(Expander *pass, const Value *value);
ValueId expand_float(Expander *pass, const Value *value); // Also of the packed pairs.
// A float select as a minimum or maximum, if it is one.
ValueId select_as_extremum(Expander *pass, const Value *select);
ValueId expand_float_division(Expander *pass, const Value *value);
// Of floats, to 2.5 units in the last place. In float_division.c too.
ValueId divide_without_denormals(Expander *pass, ValueId numerator, ValueId divisor);
ValueId expand_square_root(Expander *pass, const Value *value);
ValueId expand_integer(Expander *pass, const Value *value);
ValueId expand_pointer(Expander *pass, const Value *value);
ValueId expand_transcendental(Expander *pass, const Value *value);
ValueId expand_wide(Expander *pass, const Value *value);

#endif
