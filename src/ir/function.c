#include "ir/function.h"

#include "base/bitset.h"
#include "base/floats.h"
#include "ir/graph_facts.h"
#include "ir/prefetch.h"

Function *ir_new_function(const Module *module, const Global *global, const Chip *chip,
                          Arena *arena, Arena *scratch) {
    Function *function = NEW(arena, Function);
    function->module = module;
    function->global = global;
    function->chip = chip;
    function->arena = arena;
    function->scratch = scratch;
    function->graph_facts = NEW(arena, GraphFacts);
    ir_new_value(function, IR_NONE, TYPE_VOID, 0);
    const Signature *signature = &global->signature;
    function->arguments = NEW_ARRAY(arena, ValueId, signature->parameter_count);
    for (uint32_t i = 0; i < signature->parameter_count; i++) {
        ValueId id = ir_new_value(function, IR_ARGUMENT, signature->parameters[i].type, 0);
        ir_value(function, id)->index = i;
        ir_value(function, id)->position = global->position;
        function->arguments[i] = id;
    }
    return function;
}

static OUT_OF_LINE void make_room_for_values(Function *function) {
    enum {
        FIRST_CAPACITY = 256,
        MAX_VALUES = 1 << 23,
    };
    uint32_t count = function->value_count;
    if (count >= MAX_VALUES)
        fail_at(ir_failure(function), function->global->position,
                "'%.*s' grows to more than %d operations, which is the limit",
                STRING_ARGS(function->global->name), MAX_VALUES);
    VecStorage larger =
        vec_grow(function->arena, function->values, count, count, FIRST_CAPACITY, sizeof(Value *));
    function->values = larger.items;
    function->value_capacity = larger.capacity;
}

// A value and its operands, side by side. Few have more than these.
typedef struct SmallValue {
    Value value;
    ValueId operands[3];
} SmallValue;

// Values come in slabs, so that each fills one line of the cache and no lists lie between them.
static OUT_OF_LINE void add_slab(Function *function) {
    enum {
        CACHE_LINE = 64,
        SMALLEST_SLAB = 16,
        LARGEST_SLAB = 4096,
    };
    size_t count = MIN(MAX(function->value_count / 2, SMALLEST_SLAB), LARGEST_SLAB);
    char *bytes = arena_allocate(function->arena, count * sizeof(SmallValue) + CACHE_LINE);
    function->slab = (SmallValue *)(bytes + -(uintptr_t)bytes % CACHE_LINE);
    function->slab_end = function->slab + count;
}

static inline SmallValue *take_from_slab(Function *function) {
    if (chunk_per_allocation)
        return NEW_UNINITIALISED(function->arena, SmallValue, 1);
    if (UNLIKELY(function->slab == function->slab_end))
        add_slab(function);
    return function->slab++;
}

// Gives a value whose other fields are set its number, and room for its operands.
static inline ValueId add_value(Function *function, SmallValue *added, Op op,
                                uint32_t operand_count) {
    ir_set_op(function, &added->value, op);
    added->value.block = NO_BLOCK;
    added->value.operand_count = operand_count;
    added->value.operands = LIKELY(operand_count <= COUNT_OF(added->operands))
                                ? added->operands
                                : NEW_ARRAY(function->arena, ValueId, operand_count);
    if (UNLIKELY(function->value_count == function->value_capacity))
        make_room_for_values(function);
    function->values[function->value_count] = &added->value;
    return function->value_count++;
}

ValueId ir_new_value(Function *function, Op op, Type type, uint32_t operand_count) {
    SmallValue *added = take_from_slab(function);
    memset(added, 0, sizeof *added);
    added->value.type = type;
    return add_value(function, added, op, operand_count);
}

ValueId ir_clone_value(Function *function, const Value *original) {
    SmallValue *clone = take_from_slab(function);
    uint32_t count = original->operand_count;
    clone->value = *original;
    clone->value.replacement = NO_VALUE;
    ValueId id = add_value(function, clone, original->op, count);
    for (uint32_t i = 0; i < count; i++)
        clone->value.operands[i] = original->operands[i];
    return id;
}

void ir_permute_values(Function *function, const ValueId *order) {
    SmallValue *copies = NEW_UNINITIALISED(function->scratch, SmallValue, function->value_count);
    for (ValueId id = 0; id < function->value_count; id++) {
        if (id + PREFETCH_DISTANCE < function->value_count)
            __builtin_prefetch(ir_value(function, order[id + PREFETCH_DISTANCE]));
        const SmallValue *old = (const SmallValue *)ir_value(function, order[id]);
        copies[id] = *old;
        if (old->value.operands == old->operands)
            copies[id].value.operands = ((SmallValue *)ir_value(function, id))->operands;
    }
    for (ValueId id = 0; id < function->value_count; id++)
        *(SmallValue *)ir_value(function, id) = copies[id];
}

BlockId ir_new_block(Function *function) {
    vec_push(function->arena, &function->blocks, (Block){0});
    return function->blocks.count - 1;
}

ValueId ir_new_phi(Function *function, BlockId block, Type type) {
    ValueId phi =
        ir_new_value(function, IR_PHI, type, ir_block(function, block)->predecessors.count);
    ir_value(function, phi)->block = block;
    vec_push(function->arena, &ir_block(function, block)->phis, phi);
    return phi;
}

static inline uint32_t first_place(const Function *function, uint32_t hash) {
    return (uint32_t)((uint64_t)hash * function->interned_capacity >> 32);
}

static inline uint32_t next_place(const Function *function, uint32_t place) {
    return (place + 1) & (function->interned_capacity - 1);
}

static OUT_OF_LINE void grow_interned(Function *function) {
    const InternedValue *old = function->interned;
    uint32_t old_capacity = function->interned_capacity;
    function->interned_capacity = MAX(4 * old_capacity, 128);
    function->interned = NEW_ARRAY(function->arena, InternedValue, function->interned_capacity);
    for (uint32_t i = 0; i < old_capacity; i++) {
        if (old[i].id == NO_VALUE)
            continue;
        uint32_t place = first_place(function, old[i].hash);
        while (function->interned[place].id != NO_VALUE)
            place = next_place(function, place);
        function->interned[place] = old[i];
    }
}

static ValueId intern(Function *function, Op op, Type type, uint64_t bits) {
    if (2 * function->interned_count >= function->interned_capacity)
        grow_interned(function);
    uint32_t hash = (uint32_t)hash_mix((uint64_t)(type + op) << 16, bits ^ bits >> 32);
    uint32_t place = first_place(function, hash);
    for (; function->interned[place].id != NO_VALUE; place = next_place(function, place)) {
        if (function->interned[place].hash != hash)
            continue;
        const Value *value = ir_value(function, function->interned[place].id);
        if (value->bits == bits && value->type == type && value->op == op)
            return function->interned[place].id;
    }
    ValueId id = ir_new_value(function, op, type, 0);
    ir_value(function, id)->bits = bits;
    function->interned[place] = (InternedValue){id, hash};
    function->interned_count++;
    return id;
}

ValueId ir_constant(Function *function, Type type, uint64_t bits) {
    if (type != TYPE_I32 || bits >= COUNT_OF(function->small_integers))
        return intern(function, IR_CONSTANT, type, bits & low_bits(type_bits(type)));
    if (!function->small_integers[bits])
        function->small_integers[bits] = intern(function, IR_CONSTANT, type, bits);
    return function->small_integers[bits];
}

ValueId ir_float_constant(Function *function, Type type, double value) {
    switch (type) {
    case TYPE_F16: return ir_constant(function, type, half_from_double(value));
    case TYPE_BF16: return ir_constant(function, type, bfloat_from_double(value));
    case TYPE_F32: return ir_constant(function, type, float_to_bits((float)value));
    default: return ir_constant(function, type, double_to_bits(value));
    }
}

double value_float(const Value *constant) {
    switch (constant->type) {
    case TYPE_F16: return half_to_float((uint16_t)constant->bits);
    case TYPE_BF16: return bfloat_to_float((uint16_t)constant->bits);
    case TYPE_F32: return float_from_bits((uint32_t)constant->bits);
    default: return double_from_bits(constant->bits);
    }
}

ValueId ir_undef(Function *function, Type type) {
    return intern(function, IR_UNDEF, type, 0);
}

ValueId ir_zero(Function *function, Type type) {
    if (type_is_aggregate(type) || type_is_vector(type))
        return intern(function, IR_ZERO, type, 0);
    if (type_bits(type) <= 64)
        return ir_constant(function, type, 0);
    static const uint64_t zeros[BITSET_WORDS(MAX_TYPE_WIDTH)] = {0};
    Value wide = {.words = zeros};
    return intern(function, IR_WIDE_CONSTANT, type, wide.bits);
}

ValueId ir_global(Function *function, GlobalId global) {
    Value address = {.bits = 0};
    address.index = global;
    Type type = pointer_type(module_global(function->module, global)->address_space);
    return intern(function, IR_GLOBAL, type, address.bits);
}

ValueId ir_resolve_chain(const Function *function, ValueId id) {
    ValueId last = id;
    while (ir_value(function, last)->replacement)
        last = ir_value(function, last)->replacement;
    while (id != last) {
        Value *link = ir_value(function, id);
        id = link->replacement;
        link->replacement = last;
    }
    return last;
}

static void resolve_list(const Function *function, IndexList *list) {
    uint32_t kept = 0;
    VEC_FOR_EACH (id, list) {
        Value *value = ir_value(function, *id);
        if (value->replacement)
            continue;
        ir_resolve_operands(function, value);
        list->items[kept++] = *id;
    }
    list->count = kept;
}

void ir_resolve_all(Function *function) {
    for (BlockId id = 0; id < function->blocks.count; id++) {
        ir_prefetch_ahead(function, id, FORWARDS);
        resolve_list(function, &ir_block(function, id)->phis);
        resolve_list(function, &ir_block(function, id)->body);
    }
}

void ir_resolve_phis(Function *function) {
    VEC_FOR_EACH (block, &function->blocks)
        resolve_list(function, &block->phis);
}

static inline void count_operands(const Function *function, const IndexList *list,
                                  uint32_t *counts) {
    VEC_FOR_EACH (id, list) {
        FOR_EACH_OPERAND (operand, ir_value(function, *id))
            counts[*operand]++;
    }
}

uint32_t *ir_count_uses(const Function *function) {
    uint32_t *counts = NEW_ARRAY(function->scratch, uint32_t, function->value_count);
    VEC_FOR_EACH (block, &function->blocks) {
        count_operands(function, &block->phis, counts);
        count_operands(function, &block->body, counts);
    }
    return counts;
}
