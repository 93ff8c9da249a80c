// The folder's entry points and its table of numbered values. The rules are in rules_*.c.
#include "opt/rules.h"

enum {
    MAX_RULE_DEPTH = 16, // Rules build with the folder, so they nest.
    MAX_MODEL_OPERANDS = 4,
    FIRST_TABLE_CAPACITY = 256,
    WINDOW_SLOTS = 1 << 13,
    NEAR_PROBES = 8,
    FLAGS_OF_MEANING = FLAG_UNSIGNED_INDEX | FLAG_KEEPS_DENORMALS,
};

typedef struct NumberedValue {
    uint32_t hash;
    ValueId id;
} NumberedValue;

// The order of the first two operands does not count, which spares asking whether they commute.
// The low bits stay in a window that moves on with the operands' numbers. So a sweep finds its part
// of a large table in the cache.
static inline uint32_t hash_operation(const Value *value) {
    uint64_t hash = value->op | (uint64_t)value->predicate << 16 | (uint64_t)value->type << 32;
    hash = hash_mix(hash, value->bits);
    uint32_t count = value->operand_count;
    if (UNLIKELY(count == 0))
        return (uint32_t)hash;
    ValueId a = value->operands[0];
    ValueId b = value->operands[count > 1];
    hash = hash_mix(hash, (uint64_t)MIN(a, b) << 32 | MAX(a, b));
    for (uint32_t i = 2; i < count; i++)
        hash = hash_mix(hash, value->operands[i]);
    return ((uint32_t)hash & (0xFF000000 | (WINDOW_SLOTS - 1))) + 2 * MAX(a, b);
}

// Very many users of one value fill their window, and the rest must get far away from it.
static inline uint32_t probe_step(uint32_t hash, uint32_t probes) {
    return probes < NEAR_PROBES ? 1 : (uint32_t)hash_mix(hash, 0) | 1;
}

static bool same_operation(const Value *a, const Value *b) {
    if (a->op != b->op || a->type != b->type || a->operand_count != b->operand_count ||
        a->bits != b->bits || a->predicate != b->predicate ||
        ((a->flags ^ b->flags) & FLAGS_OF_MEANING))
        return false;
    bool commuted = op_is(a->op, PROPERTY_COMMUTATIVE) && a->operands[0] == b->operands[1] &&
                    a->operands[1] == b->operands[0];
    for (uint32_t i = commuted ? 2 : 0; i < a->operand_count; i++)
        if (a->operands[i] != b->operands[i])
            return false;
    return true;
}

void folder_reserve(Folder *folder, uint32_t count) {
    uint32_t capacity = MAX(folder->numbered_capacity, FIRST_TABLE_CAPACITY);
    while (capacity / 2 < count)
        capacity *= 2;
    if (capacity == folder->numbered_capacity)
        return;
    NumberedValue *table = NEW_ARRAY(folder_function(folder)->scratch, NumberedValue, capacity);
    for (uint32_t i = 0; i < folder->numbered_capacity; i++) {
        NumberedValue entry = folder->numbered[i];
        if (!entry.id)
            continue;
        uint32_t slot = entry.hash & (capacity - 1);
        for (uint32_t probes = 0; table[slot].id; probes++)
            slot = (slot + probe_step(entry.hash, probes)) & (capacity - 1);
        table[slot] = entry;
    }
    folder->numbered = table;
    folder->numbered_capacity = capacity;
}

// The entry of an equal operation, or the empty one where it belongs.
static ALWAYS_INLINE NumberedValue *find_entry(Folder *folder, const Value *value, uint32_t hash) {
    if (UNLIKELY(folder->numbered_count >= folder->numbered_capacity / 2))
        folder_reserve(folder, 2 * folder->numbered_count + 1);
    uint32_t mask = folder->numbered_capacity - 1;
    __builtin_prefetch(&folder->numbered[(hash + WINDOW_SLOTS) & mask]);
    for (uint32_t slot = hash, probes = 0;; slot += probe_step(hash, probes++)) {
        NumberedValue *entry = &folder->numbered[slot & mask];
        if (!entry->id || (entry->hash == hash &&
                           same_operation(ir_value(folder_function(folder), entry->id), value)))
            return entry;
    }
}

static bool is_available(const Folder *folder, const Value *value) {
    BlockId here = folder->builder.block;
    return !value->replacement &&
           (value->block == here ||
            (folder->dominators && dominates(folder->dominators, value->block, here)));
}

// The older value now serves both, so it may promise only what both did.
static void intersect_flags(Folder *folder, Value *older, const Value *newer) {
    unsigned lost = older->flags & ~(unsigned)newer->flags;
    if (!lost)
        return;
    if ((lost & FLAG_NSW) && known_no_signed_wrap(&folder->known, newer))
        lost &= ~(unsigned)FLAG_NSW;
    if ((lost & FLAG_NUW) && known_no_unsigned_wrap(&folder->known, newer))
        lost &= ~(unsigned)FLAG_NUW;
    older->flags &= (uint16_t)~lost;
    if (older->op != IR_PTRADD && (lost & (FLAG_NSW | FLAG_NON_NEGATIVE)))
        known_bits_forget(&folder->known);
}

static void put_constant_on_the_right(Value *value) {
    bool is_compare = value->op == IR_ICMP || value->op == IR_FCMP;
    if (!is_compare && !op_is(value->op, PROPERTY_COMMUTATIVE))
        return;
    ValueId constant = value->operands[0];
    value->operands[0] = value->operands[1];
    value->operands[1] = constant;
    if (is_compare)
        value->predicate = (uint8_t)predicate_swapped(value->predicate);
}

static bool has_constant_operands(const Folder *folder, const Value *value) {
    for (uint32_t i = 0; i < value->operand_count; i++)
        if (!value_is_constant(operand_of(folder, value, i)))
            return false;
    return true;
}

static ValueId evaluate(Folder *folder, const Value *value) {
    if (!has_constant_operands(folder, value) || !is_small_scalar(value->type))
        return NO_VALUE;
    Function *function = folder_function(folder);
    if (value->op == IR_BITCAST)
        return ir_constant(function, value->type, operand_of(folder, value, 0)->bits);
    if (type_is_float(value->type) || type_is_float(operand_of(folder, value, 0)->type))
        return evaluate_float(function, value);
    return evaluate_integer(function, value);
}

static ValueId simplify_scalar(Folder *folder, const Value *value) {
    switch (value->op) {
    case IR_ADD:
    case IR_SUB:
    case IR_MUL:
    case IR_UDIV:
    case IR_SDIV:
    case IR_UREM:
    case IR_SREM: return simplify_arithmetic(folder, value);
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR:
    case IR_FSHL:
    case IR_FSHR: return simplify_shift(folder, value);
    case IR_AND:
    case IR_OR:
    case IR_XOR: return simplify_logic(folder, value);
    case IR_ICMP: return simplify_icmp(folder, value);
    case IR_SMIN:
    case IR_SMAX:
    case IR_UMIN:
    case IR_UMAX:
    case IR_ABS: return simplify_extremum(folder, value);
    case IR_TRUNC:
    case IR_ZEXT:
    case IR_SEXT:
    case IR_ANYEXT:
    case IR_FPTRUNC:
    case IR_FPEXT:
    case IR_SITOFP:
    case IR_UITOFP:
    case IR_PTRTOINT:
    case IR_INTTOPTR:
    case IR_ADDRSPACECAST: return simplify_cast(folder, value);
    case IR_FNEG:
    case IR_FABS:
    case IR_FADD:
    case IR_FSUB:
    case IR_FMUL:
    case IR_FDIV:
    case IR_FMA:
    case IR_FMULADD:
    case IR_FCMP:
    case IR_EXP2:
    case IR_CANONICALIZE: return simplify_float(folder, value);
    case IR_PTRADD: return simplify_ptradd(folder, value);
    case IR_UMUL_HIGH:
    case IR_WAVEFRONT_SIZE:
    case IR_WORKITEM_ID_X:
    case IR_WORKITEM_ID_Y:
    case IR_WORKITEM_ID_Z: return constant_from_known_bits(folder, value);
    default: return NO_VALUE;
    }
}

static ValueId apply_rules(Folder *folder, const Value *value) {
    switch (value->op) {
    case IR_SELECT: return simplify_select(folder, value);
    case IR_BITCAST: return simplify_bitcast(folder, value);
    case IR_BUILD:
    case IR_EXTRACT:
    case IR_INSERT:
    case IR_SHUFFLE: return simplify_members(folder, value);
    default: return is_small_scalar(value->type) ? simplify_scalar(folder, value) : NO_VALUE;
    }
}

static inline ValueId append(Folder *folder, const Value *value, ValueId id) {
    if (!id) {
        Function *function = folder_function(folder);
        id = ir_clone_value(function, value);
        ir_value(function, id)->position = folder->builder.position;
    }
    builder_place(&folder->builder, id);
    return id;
}

// `id` is the value's own, or NO_VALUE if it is only a description, to be copied when needed.
static ValueId fold_value(Folder *folder, Value *value, ValueId id) {
    if (!op_is(value->op, PROPERTY_PURE))
        return append(folder, value, id);
    if (value->operand_count && value_is_constant(operand_of(folder, value, 0))) {
        ValueId constant = evaluate(folder, value);
        if (constant)
            return constant;
        put_constant_on_the_right(value);
    }

    // What is in the table has been through the rules, so looking first saves their time.
    uint32_t hash = hash_operation(value);
    NumberedValue *entry = find_entry(folder, value, hash);
    Value *older = ir_value(folder_function(folder), entry->id);
    if (entry->id && is_available(folder, older)) {
        intersect_flags(folder, older, value);
        return entry->id;
    }
    if (folder->depth < MAX_RULE_DEPTH) {
        uint32_t count_before = folder->numbered_count;
        folder->depth++;
        ValueId simpler = apply_rules(folder, value);
        if (!simpler && value->type == TYPE_I64 && folder->mode == FOLD_GENERIC)
            simpler = narrow_operation(folder, value);
        folder->depth--;
        if (simpler)
            return simpler;
        if (folder->numbered_count != count_before)
            entry = find_entry(folder, value, hash);
    }
    folder->numbered_count += !entry->id;
    *entry = (NumberedValue){hash, append(folder, value, id)};
    return entry->id;
}

ValueId fold_place(Folder *folder, ValueId id) {
    Value *value = ir_value(folder_function(folder), id);
    folder->builder.position = value->position;
    ValueId result = fold_value(folder, value, id);
    if (result != id)
        value->replacement = result;
    return result;
}

ValueId fold_number(Folder *folder, ValueId id) {
    uint32_t depth = folder->depth;
    folder->depth = MAX_RULE_DEPTH;
    id = fold_place(folder, id);
    folder->depth = depth;
    return id;
}

// The operands are copied, since the folder may commute them.
static ALWAYS_INLINE ValueId fold_description(Folder *folder, Value *description,
                                              const ValueId *operands) {
    ValueId few[MAX_MODEL_OPERANDS];
    uint32_t count = description->operand_count;
    ValueId *copy = count <= MAX_MODEL_OPERANDS
                        ? few
                        : NEW_UNINITIALISED(folder_function(folder)->scratch, ValueId, count);
    for (uint32_t i = 0; i < count; i++)
        copy[i] = operands[i];
    description->operands = copy;
    description->block = NO_BLOCK;
    description->replacement = NO_VALUE;
    ValueId result = fold_value(folder, description, NO_VALUE);
    description->operands = NULL;
    return result;
}

ValueId fold_operation(Folder *folder, Op op, Type type, const ValueId *operands, uint32_t count,
                       unsigned flags) {
    Value description = {.op = op, .flags = (uint16_t)flags, .type = type, .operand_count = count};
    return fold_description(folder, &description, operands);
}

ValueId fold_like(Folder *folder, const Value *model, Type type, const ValueId *operands) {
    Value description = *model;
    description.type = type;
    return fold_description(folder, &description, operands);
}

static Type type_of(const Folder *folder, ValueId id) {
    return ir_type(folder_function(folder), id);
}

ValueId fold_unary(Folder *folder, Op op, ValueId operand, unsigned flags) {
    return fold_operation(folder, op, type_of(folder, operand), &operand, 1, flags);
}

ValueId fold_binary(Folder *folder, Op op, ValueId left, ValueId right, unsigned flags) {
    return fold_operation(folder, op, type_of(folder, left), (ValueId[]){left, right}, 2, flags);
}

ValueId fold_ternary(Folder *folder, Op op, ValueId first, ValueId second, ValueId third,
                     unsigned flags) {
    return fold_operation(folder, op, type_of(folder, first), (ValueId[]){first, second, third}, 3,
                          flags);
}

ValueId fold_with_constant(Folder *folder, Op op, ValueId left, uint64_t right) {
    return fold_binary(folder, op, left,
                       ir_constant(folder_function(folder), type_of(folder, left), right), 0);
}

ValueId fold_not(Folder *folder, ValueId operand) {
    return fold_with_constant(folder, IR_XOR, operand, UINT64_MAX);
}

ValueId fold_cast(Folder *folder, Op op, Type type, ValueId operand) {
    if (type_of(folder, operand) == type)
        return operand;
    return fold_operation(folder, op, type, &operand, 1, 0);
}

ValueId fold_resize(Folder *folder, Op extension, Type type, ValueId operand) {
    bool narrows = type_element_bits(type) < type_element_bits(type_of(folder, operand));
    return fold_cast(folder, narrows ? IR_TRUNC : extension, type, operand);
}

ValueId fold_compare(Folder *folder, unsigned predicate, ValueId left, ValueId right) {
    Type type = type_of(folder, left);
    Value description = {.op = type_is_float(type) ? IR_FCMP : IR_ICMP,
                         .type = vector_type(TYPE_I1, type_length(type)),
                         .operand_count = 2,
                         .predicate = (uint8_t)predicate};
    return fold_description(folder, &description, (ValueId[]){left, right});
}

ValueId fold_compare_with_constant(Folder *folder, unsigned predicate, ValueId left,
                                   uint64_t right) {
    return fold_compare(folder, predicate, left,
                        ir_constant(folder_function(folder), type_of(folder, left), right));
}

ValueId fold_select(Folder *folder, ValueId condition, ValueId if_true, ValueId if_false) {
    return fold_operation(folder, IR_SELECT, type_of(folder, if_true),
                          (ValueId[]){condition, if_true, if_false}, 3, 0);
}

ValueId fold_build(Folder *folder, Type type, const ValueId *members) {
    uint64_t count = type_member_count(&folder_function(folder)->module->types, type);
    return fold_operation(folder, IR_BUILD, type, members, (uint32_t)count, 0);
}

ValueId fold_extract(Folder *folder, ValueId whole, uint32_t index) {
    Function *function = folder_function(folder);
    Type type = type_member(&function->module->types, type_of(folder, whole), index);
    ValueId operands[] = {whole, ir_constant(function, TYPE_I32, index)};
    return fold_operation(folder, IR_EXTRACT, type, operands, 2, 0);
}

ValueId fold_ptradd(Folder *folder, ValueId pointer, ValueId index, int64_t scale, unsigned flags) {
    Value description = {.op = IR_PTRADD,
                         .flags = (uint16_t)flags,
                         .type = type_of(folder, pointer),
                         .operand_count = 2,
                         .scale = scale};
    return fold_description(folder, &description, (ValueId[]){pointer, index});
}

ValueId fold_offset(Folder *folder, ValueId pointer, int64_t bytes, unsigned flags) {
    if (bytes == 0)
        return pointer;
    Type index_type = type_element_bits(type_of(folder, pointer)) == 64 ? TYPE_I64 : TYPE_I32;
    return fold_ptradd(folder, pointer,
                       ir_constant(folder_function(folder), index_type, (uint64_t)bytes), 1, flags);
}

ValueId constant_from_known_bits(Folder *folder, const Value *value) {
    Known known = known_bits_of_operation(&folder->known, value);
    return known_is_constant(known) ? constant_like(folder, value, (uint64_t)known.min) : NO_VALUE;
}
