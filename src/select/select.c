// Instruction selection, in one sweep over the blocks.
//
// An operation goes to the scalar unit when all its operands are in SGPRs or constant and the chip
// has a scalar instruction for it; otherwise its result is in a VGPR, uniform or not, and draws its
// users to the vector unit. A user may look through its operands to fold them. The operand was
// selected all the same, and is removed at the end if nothing else needed it.
//
// Needs: legal IR with a wave plan. Leaves: machine IR in SSA form, every instruction legal.
#include "select/select.h"

#include "mir/dead_code.h"
#include "select/selector.h"

void refuse_value(const Selector *selector, const Value *value) {
    const Function *function = selector->ir;
    Failure *failure = ir_failure(function);
    SourcePos position = value->position ? value->position : selector->position;
    Type type = value->type == TYPE_VOID && value->operand_count
                    ? ir_type(function, value->operands[value->operand_count - 1])
                    : value->type;
    fail_at(failure, position, "'%s%s' of type %s in function '%.*s' is not supported on %s",
            op_is_intrinsic(value->op) ? "llvm." : "", op_table[value->op].spelling,
            type_name(selector->scratch, &function->module->types, type),
            STRING_ARGS(function->global->name), selector->chip->name);
}

static Operand select_by_width(Selector *selector, const Value *value) {
    switch (value->type) {
    case TYPE_I1: return select_boolean_logic(selector, value);
    case TYPE_I32: return select_integer(selector, value);
    case TYPE_I64: return select_wide_integer(selector, value);
    case TYPE_V2I16: return select_direct(selector, value);
    default: refuse_value(selector, value);
    }
}

// Other users would read the original's constant and scalar pieces, which only hold what the last
// lanes in the loop saw.
static Operand select_lane_copy(Selector *selector, const Value *value) {
    Operand original = operand_of(selector, value->operands[0]);
    if (original.kind == OPERAND_VGPR && !selector->temps.items[original.temp].pieces)
        return original;
    Operand copy = new_temp(selector, OPERAND_VGPR, original.dwords);
    EMIT(selector, OP_COPY, 1, copy, original);
    return copy;
}

static Operand select_plain(Selector *selector, ValueId id, const Value *value) {
    switch (value->op) {
    case IR_MUL:
        return value->type == TYPE_I32 ? select_multiply(selector, id)
                                       : select_by_width(selector, value);
    case IR_AND:
    case IR_OR:
    case IR_XOR: {
        Operand tree = select_logic_tree(selector, id);
        return tree.kind != OPERAND_NONE ? tree : select_by_width(selector, value);
    }
    case IR_ADD:
    case IR_SUB:
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR:
    case IR_SMIN:
    case IR_SMAX:
    case IR_UMIN:
    case IR_UMAX:
    case IR_UMUL_HIGH:
    case IR_SMUL_HIGH:
    case IR_ABS:
    case IR_CTPOP:
    case IR_FSHR: return select_by_width(selector, value);
    case IR_ICMP:
    case IR_FCMP: return select_compare(selector, value);
    case IR_PTRADD: return select_pointer_add(selector, value);
    case IR_FADD:
    case IR_FMUL:
    case IR_FMA:
    case IR_FPTRUNC:
    case IR_FPEXT:
    case IR_FPTOUI:
    case IR_FPTOSI:
    case IR_UITOFP:
    case IR_SITOFP: return select_direct(selector, value);
    case IR_ADDRSPACECAST: return select_space_cast(selector, value);
    case IR_IS_SHARED:
    case IR_IS_PRIVATE: return select_space_test(selector, value);
    case IR_BUILD: return select_build(selector, value);
    case IR_LANE_COPY: return select_lane_copy(selector, value);
    case IR_INLINE_ASM: return select_inline_asm(selector, value);
    case IR_ASM_RESULT:
    case IR_ASM_UNIFORM_RESULT: return select_asm_result(selector, value);
    case IR_ALLOCA: return select_alloca(selector, value);
    case IR_CALL: return select_call(selector, value);
    case IR_INCOMING_REGISTER: return selector->locations[id].plain; // A result of ENTRY.
    case IR_INCOMING_STACK:
    case IR_FRAME_END: return select_stack_address(selector, value);
    case IR_STACK_GROWTH:
    case IR_SET_STACK_GROWTH: return select_stack_growth(selector, value);
    case IR_LOAD: return select_load(selector, value);
    case IR_STORE: select_store(selector, value); return operand_none();
    case IR_ATOMIC_RMW:
    case IR_CMPXCHG: return select_atomic(selector, id);
    case IR_BUFFER_LOAD:
    case IR_BUFFER_STORE:
    case IR_BUFFER_ATOMIC: return select_buffer_access(selector, id);
    case IR_IMAGE_READ:
    case IR_IMAGE_UPDATE: return select_image_access(selector, id);
    case IR_SMFMAC:
    case IR_SWMMAC:
    case IR_MFMA:
    case IR_WMMA: return select_matrix(selector, value);
    case IR_WORKITEM_ID_X:
    case IR_WORKITEM_ID_Y:
    case IR_WORKITEM_ID_Z:
    case IR_WORKGROUP_ID_X:
    case IR_WORKGROUP_ID_Y:
    case IR_WORKGROUP_ID_Z:
    case IR_DISPATCH_PTR:
    case IR_DISPATCH_ID:
    case IR_QUEUE_PTR:
    case IR_KERNARG_SEGMENT_PTR:
    case IR_LDS_KERNEL_ID:
    case IR_RETURN_ADDRESS:
    case IR_IMPLICITARG_PTR: return select_input(selector, value);
    default: return select_intrinsic(selector, value);
    }
}

// A few operations also give a form with modifiers.
static void select_value(Selector *selector, ValueId id, const Value *value) {
    Location *location = &selector->locations[id];
    switch (value->op) {
    case IR_FSUB:
        if (is_float_negation(selector, value))
            *location = select_sign_operation(selector, id);
        else
            location->plain = select_plain(selector, id, value);
        break;
    case IR_FNEG:
    case IR_FABS:
    case IR_COPYSIGN: *location = select_sign_operation(selector, id); break;
    case IR_SELECT: *location = select_choice(selector, id); break;
    case IR_EXTRACT: *location = select_extract(selector, value); break;
    case IR_TRUNC:
    case IR_ZEXT:
    case IR_SEXT:
    case IR_ANYEXT:
    case IR_BITCAST:
    case IR_PTRTOINT:
    case IR_INTTOPTR:
    case IR_FREEZE: *location = select_integer_cast(selector, value); break;
    default: location->plain = select_plain(selector, id, value); break;
    }
}

static void select_block(Selector *selector, BlockId block) {
    bool flushes = !surely_keeps_denormals(selector->ir->global, TYPE_F32);
    enter_block(selector, block);
    VEC_FOR_EACH (id, &ir_block(selector->ir, block)->body) {
        const Value *value = selector_value(selector, *id);
        selector->position = value->position;
        if (flushes && value->op != IR_FNEG)
            force_denormals(selector, value->flags & FLAG_KEEPS_DENORMALS);
        if (op_is(value->op, PROPERTY_TERMINATOR))
            leave_block(selector, value);
        else
            select_value(selector, *id, value);
    }
}

static uint32_t count_selected_values(const Function *function) {
    uint32_t count = 0;
    VEC_FOR_EACH (block, &function->blocks)
        count += block->phis.count + block->body.count;
    return count;
}

MirFunction *select_instructions(Function *function) {
    CHECK(ir_failure(function), function->plan != NULL);
    Arena *scratch = function->scratch;
    Selector *selector = NEW(scratch, Selector);
    selector->ir = function;
    selector->chip = function->chip;
    selector->scratch = scratch;
    selector->position = function->global->position;
    selector->preheader = NO_BLOCK;
    selector->use_counts = ir_count_uses(function);
    selector->locations = NEW_ARRAY(scratch, Location, function->value_count);
    selector->mir = mir_new_function(function->module, function->global, function->chip,
                                     function->arena, scratch);
    uint32_t expected_temps = count_selected_values(function) * 3 / 2;
    vec_reserve(function->arena, &selector->mir->temps, expected_temps);
    vec_reserve(scratch, &selector->temps, expected_temps);
    vec_push(scratch, &selector->temps, (TempFacts){0});

    create_blocks(selector);
    receive_inputs(selector);
    note_argument_use(selector);
    for (BlockId block = 0; block < function->blocks.count; block++)
        select_block(selector, block);
    remove_dead_instructions(selector->mir);
    return selector->mir;
}
