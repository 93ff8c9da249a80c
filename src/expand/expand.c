// Turns any IR into the legal IR of ir/legal.h, in one sweep.
//
// An instruction that is legal is left where it is. Any other is rewritten into simpler operations,
// which need not be legal either: they are expanded as they are emitted. The depth of that is
// bounded, since each step goes from vectors to scalars, from odd widths to those of the machine,
// or from an operation to more basic ones.
//
// A value of a type that legal IR lacks is replaced by a stand-in: a BUILD in no block, whose
// operands are its members, its dwords or its promoted form. Its users are all expanded and look
// into it, so it never becomes an operand. Carriers stay real instructions, and users look through
// those too; what they leave unused is dropped at the end.
#include "expand/emit.h"
#include "expand/passes.h"
#include "ir/cfg.h"
#include "ir/dead_code.h"
#include "ir/legal.h"
#include "opt/freeze.h"

enum {
    FEWEST_VALUES_TO_SAVE_COPIES = 1024 // See insert_in_place.
};

void refuse_type(const Expander *pass, const char *what, Type type) {
    fail_at(ir_failure(pass->function), pass->folder.builder.position,
            "%s of type %s is not supported", what,
            type_name(pass->function->scratch, pass->types, type));
}

void refuse_operation(const Expander *pass, const Value *value, Type type) {
    Buffer what = {.arena = pass->function->scratch};
    buffer_printf(&what, "'%s%s' on a value", op_is_intrinsic(value->op) ? "llvm." : "",
                  op_table[value->op].spelling);
    refuse_type(pass, buffer_c_string(&what), type);
}

ValueId new_stand_in(Expander *pass, Type type, const ValueId *operands, uint32_t count) {
    ValueId id = ir_new_value(pass->function, IR_BUILD, type, count);
    for (uint32_t i = 0; i < count; i++)
        value_of(pass, id)->operands[i] = operands[i];
    return id;
}

// Most of any program, told apart at less cost than expand_operation would.
static inline bool is_plainly_legal(const Value *value) {
    static const Type legal_at[IR_OP_COUNT] = {
        [IR_ADD] = TYPE_I32,  [IR_SUB] = TYPE_I32,  [IR_MUL] = TYPE_I32,  [IR_AND] = TYPE_I32,
        [IR_OR] = TYPE_I32,   [IR_XOR] = TYPE_I32,  [IR_SHL] = TYPE_I32,  [IR_LSHR] = TYPE_I32,
        [IR_ASHR] = TYPE_I32, [IR_SMIN] = TYPE_I32, [IR_SMAX] = TYPE_I32, [IR_UMIN] = TYPE_I32,
        [IR_UMAX] = TYPE_I32, [IR_FADD] = TYPE_F32, [IR_FSUB] = TYPE_F32, [IR_FMUL] = TYPE_F32,
        [IR_FMA] = TYPE_F32,  [IR_FNEG] = TYPE_F32, [IR_FABS] = TYPE_F32,
    };
    return value->type == TYPE_VOID ? value->op == IR_BR || value->op == IR_COND_BR
                                    : value->type == legal_at[value->op];
}

static ValueId expand_operation(Expander *pass, const Value *value);

// `value` is in no function: it only describes the operation.
static ValueId emit_value(Expander *pass, const Value *value) {
    ValueId expanded = is_plainly_legal(value) ? ALREADY_LEGAL : expand_operation(pass, value);
    return expanded == ALREADY_LEGAL ? emit_legal(pass, value) : expanded;
}

ValueId emit_like(Expander *pass, const Value *model, Type type, ValueId *operands) {
    Value value = *model;
    value.type = type;
    value.operands = operands;
    return emit_value(pass, &value);
}

ValueId emit_operation(Expander *pass, Op op, Type type, ValueId *operands, uint32_t count,
                       unsigned flags) {
    Value model = {.op = (uint16_t)op, .flags = (uint16_t)flags, .operand_count = count};
    return emit_like(pass, &model, type, operands);
}

ValueId compare(Expander *pass, unsigned predicate, ValueId left, ValueId right) {
    Value model = {.op = type_is_float(type_of(pass, left)) ? IR_FCMP : IR_ICMP,
                   .operand_count = 2,
                   .predicate = (uint8_t)predicate};
    return emit_like(pass, &model, TYPE_I1, (ValueId[]){left, right});
}

ValueId integer_constant(Expander *pass, Type type, uint64_t bits) {
    if (type_bits(type) <= 64)
        return ir_constant(pass->function, type, bits);
    unsigned count = type_dwords(type);
    ValueId *dwords = new_values(pass, count);
    uint64_t fill = bits >> 63 ? UINT32_MAX : 0;
    for (unsigned i = 0; i < count; i++)
        dwords[i] = i32_constant(pass, i < 2 ? bits >> (32 * i) : fill);
    return new_stand_in(pass, type, dwords, count);
}

TypeClass operation_class(const Expander *pass, const Value *value) {
    TypeClass highest = type_class(value->type);
    for (uint32_t i = 0; i < value->operand_count; i++) {
        TypeClass operand = type_class(type_of(pass, value->operands[i]));
        highest = MAX(highest, operand);
    }
    return highest;
}

static ValueId expand_scalar(Expander *pass, const Value *value) {
    switch (value->op) {
    case IR_PTRADD:
    case IR_PTRMASK:
    case IR_PTRTOINT:
    case IR_INTTOPTR:
    case IR_ADDRSPACECAST: return expand_pointer(pass, value);
    case IR_FPTRUNC:
    case IR_FPEXT:
    case IR_FPTOUI:
    case IR_FPTOSI:
    case IR_FPTOUI_SAT:
    case IR_FPTOSI_SAT:
    case IR_UITOFP:
    case IR_SITOFP:
    case IR_LROUND:
    case IR_LLROUND:
    case IR_LRINT:
    case IR_LLRINT: return expand_conversion(pass, value);
    case IR_SELECT: return expand_select(pass, value);
    default:
        return type_is_float(type_of(pass, value->operands[0])) ? expand_float(pass, value)
                                                                : expand_integer(pass, value);
    }
}

static ValueId expand_arithmetic(Expander *pass, const Value *value) {
    if (value->op == IR_SELECT && !type_is_vector(type_of(pass, value->operands[0])))
        return expand_select(pass, value);
    if (type_is_vector(value->type) || type_is_vector(type_of(pass, value->operands[0])))
        return expand_elementwise(pass, value);
    return expand_scalar(pass, value);
}

static ValueId expand_operation(Expander *pass, const Value *value) {
    if (value->op == IR_FREEZE)
        return value->operands[0];
    if (op_is(value->op, PROPERTY_ELEMENTWISE))
        return expand_arithmetic(pass, value);
    switch (value->op) {
    case IR_LOAD: return expand_load(pass, value);
    case IR_STORE: return expand_store(pass, value);
    case IR_ATOMIC_RMW:
    case IR_CMPXCHG: return expand_atomic(pass, value);
    case IR_MEMCPY:
    case IR_MEMMOVE:
    case IR_MEMSET: return expand_bulk_memory(pass, value);
    case IR_IMAGE_READ:
    case IR_IMAGE_UPDATE: return expand_image_access(pass, value);
    case IR_CALL: return expand_call(pass, value);
    case IR_INLINE_ASM: return expand_inline_asm_call(pass, value);
    case IR_ALLOCA:
    case IR_STACK_SAVE:
    case IR_STACK_RESTORE:
    case IR_FRAME_ADDRESS:
    case IR_VA_START:
    case IR_VA_COPY: return expand_stack_operation(pass, value);
    case IR_RET: return expand_return(pass, value);
    case IR_BITCAST: return expand_bitcast(pass, value);
    case IR_BUILD:
    case IR_EXTRACT:
    case IR_INSERT:
    case IR_SHUFFLE: return expand_member_operation(pass, value);
    case IR_UMUL_HIGH:
    case IR_SMUL_HIGH:
    case IR_UADD_OVERFLOW:
    case IR_SADD_OVERFLOW:
    case IR_USUB_OVERFLOW:
    case IR_SSUB_OVERFLOW:
    case IR_UMUL_OVERFLOW:
    case IR_SMUL_OVERFLOW:
    case IR_FREXP:
    case IR_MODF:
    case IR_SINCOS: return expand_arithmetic(pass, value);
    case IR_CTTZ_ELEMENTS: return expand_first_nonzero(pass, value);
    default:
        if (value->op >= IR_REDUCE_ADD && value->op <= IR_REDUCE_FMINIMUM)
            return expand_reduction(pass, value);
        return expand_intrinsic(pass, value);
    }
}

static void expand_block(Expander *pass, BlockId block) {
    Function *function = pass->function;
    Builder *builder = &pass->folder.builder;
    IndexList old = builder_rewrite_block(builder, block);
    if (block == ENTRY_BLOCK) {
        builder->position = function->global->position;
        if (global_is_kernel(function->global))
            load_kernel_arguments(pass);
        else
            receive_function_arguments(pass);
    }
    split_phis(pass, block);
    VEC_FOR_EACH (id, &old) {
        Value *value = ir_value(function, *id);
        if (value->op == IR_INSERT && insert_in_place(pass, *id))
            continue;
        ir_resolve_operands(function, value);
        if (is_plainly_legal(value)) {
            builder_place(builder, *id);
            continue;
        }
        builder->position = value->position;
        pass->result_is_unused = pass->use_counts && !pass->use_counts[*id];
        ValueId expanded = expand_operation(pass, value);
        if (expanded == ALREADY_LEGAL) {
            builder_place(builder, *id);
        } else {
            ir_replace(function, *id, expanded);
            pass->changed = true;
        }
    }
}

static bool needs_use_counts(const Function *function) {
    if (ir_may_have(function, IR_INSERT) && function->value_count >= FEWEST_VALUES_TO_SAVE_COPIES)
        return true;
    // gfx908 can add to a float in global memory, but not tell what was there.
    return float_atomic_opcode(function->chip, SPACE_GLOBAL, ATOMIC_FADD, TYPE_F32, false) !=
           float_atomic_opcode(function->chip, SPACE_GLOBAL, ATOMIC_FADD, TYPE_F32, true);
}

void expand_to_legal(Function *function) {
    Expander pass = {.folder = folder_new(function, FOLD_LEGAL),
                     .function = function,
                     .chip = function->chip,
                     .types = &function->module->types};
    thaw_all(function);
    pass.whole_phis = find_whole_phis(&pass);
    if (needs_use_counts(function))
        pass.use_counts = ir_count_uses(function);
    uint32_t block_count = function->blocks.count;
    for (BlockId block = 0; block < block_count; block++)
        expand_block(&pass, block);
    finish_phis(&pass);
    if (!pass.changed)
        return;
    ir_resolve_phis(function);
    if (pass.added_blocks)
        cfg_sort(function);
    ir_remove_dead_code(function);
    sign_extend_in_loads(&pass);
}
