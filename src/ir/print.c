#include "ir/print.h"

#include "base/floats.h"

#include <inttypes.h>

typedef struct {
    const Function *function;
    Buffer *out;
    uint32_t *numbers; // For each instruction in a block, its number plus one.
} Printer;

const char *predicate_name(Op op, unsigned predicate) {
    static const char integer_names[FCMP_TRUE + 1][4] = {
        [ICMP_EQ] = "eq",   [ICMP_NE] = "ne",   [ICMP_UGT] = "ugt", [ICMP_UGE] = "uge",
        [ICMP_ULT] = "ult", [ICMP_ULE] = "ule", [ICMP_SGT] = "sgt", [ICMP_SGE] = "sge",
        [ICMP_SLT] = "slt", [ICMP_SLE] = "sle",
    };
    static const char float_names[FCMP_TRUE + 1][6] = {"false", "oeq", "ogt", "oge", "olt", "ole",
                                                       "one",   "ord", "uno", "ueq", "ugt", "uge",
                                                       "ult",   "ule", "une", "true"};
    if (predicate > FCMP_TRUE)
        return "";
    return op == IR_ICMP ? integer_names[predicate] : float_names[predicate];
}

uint32_t find_predicate(Op op, String name) {
    for (unsigned predicate = 0; name.length && predicate <= FCMP_TRUE; predicate++) {
        const char *spelling = predicate_name(op, predicate);
        if (spelling[0] == name.bytes[0] && spelling[1] == name.bytes[name.length > 1] &&
            string_is(name, spelling))
            return predicate;
    }
    return NOT_FOUND;
}

const char *ordering_name(Ordering ordering) {
    static const char names[][10] = {"",        "unordered", "monotonic", "acquire",
                                     "release", "acq_rel",   "seq_cst"};
    return names[ordering];
}

const char *atomic_op_name(AtomicOp operation) {
    static const char names[ATOMIC_OP_COUNT][10] = {
        "xchg", "add",      "sub",      "and",       "nand",      "or",        "xor",
        "max",  "min",      "umax",     "umin",      "fadd",      "fsub",      "fmax",
        "fmin", "fmaximum", "fminimum", "uinc_wrap", "udec_wrap", "usub_cond", "usub_sat"};
    return names[operation];
}

void print_quoted(Buffer *out, String text) {
    buffer_char(out, '"');
    for (uint32_t i = 0; i < text.length; i++) {
        uint8_t byte = (uint8_t)text.bytes[i];
        if (byte < ' ' || byte > '~' || byte == '"' || byte == '\\')
            buffer_printf(out, "\\%02X", byte);
        else
            buffer_char(out, (char)byte);
    }
    buffer_char(out, '"');
}

static void print_name(Buffer *out, char sigil, String name) {
    bool plain = true;
    for (uint32_t i = 0; i < name.length; i++) {
        char byte = name.bytes[i];
        plain &= (unsigned)((byte | ' ') - 'a') < 26 || (i && (unsigned)(byte - '0') < 10) ||
                 (byte && strchr("._$-", byte));
    }
    buffer_char(out, sigil);
    if (plain)
        buffer_string(out, name);
    else
        print_quoted(out, name);
}

static void print_type_of(const Printer *printer, Type type) {
    print_type(&printer->function->module->types, type, printer->out);
}

// A float is in decimal if four places hold it exactly, otherwise in LLVM's hexadecimal.
static void print_float(Buffer *out, const Value *constant) {
    enum {
        PARTS = 16,
        PLACES_PER_PART = 10000 / PARTS
    };
    double number = value_float(constant);
    double parts = __builtin_fabs(number) * PARTS;
    if (parts < 0x1p40 && parts == (double)(uint64_t)parts) {
        buffer_printf(out, "%s%" PRIu64 ".%04u", __builtin_signbit(number) ? "-" : "",
                      (uint64_t)parts / PARTS,
                      (unsigned)((uint64_t)parts % PARTS) * PLACES_PER_PART);
        while (out->items[out->count - 1] == '0' && out->items[out->count - 2] != '.')
            out->count--;
    } else if (type_bits(constant->type) == 16) {
        buffer_printf(out, "0x%c%04" PRIX64, constant->type == TYPE_F16 ? 'H' : 'R',
                      constant->bits);
    } else {
        buffer_printf(out, "0x%016" PRIX64, double_to_bits(number));
    }
}

static void print_scalar(Buffer *out, const Value *constant) {
    if (type_is_float(constant->type))
        print_float(out, constant);
    else if (constant->type == TYPE_I1)
        buffer_text(out, constant->bits ? "true" : "false");
    else if (type_is_pointer(constant->type) && constant->bits == 0)
        buffer_text(out, "null");
    else
        buffer_printf(out, "%" PRId64, value_signed(constant));
}

static void print_operands(const Printer *printer, const Value *user, uint32_t first);

// The recursion is as deep as a constant's type.
static void print_value(const Printer *printer, ValueId id) {
    const Function *function = printer->function;
    Buffer *out = printer->out;
    if (id == NO_VALUE || id >= function->value_count) {
        buffer_text(out, "<none>");
        return;
    }
    const Value *value = ir_value(function, id);
    switch (value->op) {
    case IR_CONSTANT: print_scalar(out, value); break;
    case IR_WIDE_CONSTANT:
        buffer_text(out, "u0x");
        for (unsigned i = (type_bits(value->type) + 63) / 64; i-- > 0;)
            buffer_printf(out, "%016" PRIX64, value->words[i]);
        break;
    case IR_AGGREGATE_CONSTANT: {
        const char *brackets = type_kind(value->type) == KIND_ARRAY ? "[]" : "{}";
        if (type_is_vector(value->type))
            brackets = "<>";
        buffer_char(out, brackets[0]);
        print_operands(printer, value, 0);
        buffer_char(out, brackets[1]);
        break;
    }
    case IR_ZERO:
    case IR_UNDEF: buffer_text(out, op_table[value->op].spelling); break;
    case IR_GLOBAL:
        print_name(out, '@', module_global(function->module, value->index)->name);
        break;
    case IR_ARGUMENT:
        if (function->global->signature.parameters[value->index].name.length)
            print_name(out, '%', function->global->signature.parameters[value->index].name);
        else
            buffer_printf(out, "%%arg%u", value->index);
        break;
    default:
        if (printer->numbers[id])
            buffer_printf(out, "%%%u", printer->numbers[id] - 1);
        else
            buffer_printf(out, "<%s in no block>", op_table[value->op].spelling);
    }
}

static void print_typed_value(const Printer *printer, ValueId id) {
    if (id != NO_VALUE && id < printer->function->value_count) {
        print_type_of(printer, ir_type(printer->function, id));
        buffer_char(printer->out, ' ');
    }
    print_value(printer, id);
}

static void print_operands(const Printer *printer, const Value *user, uint32_t first) {
    for (uint32_t i = first; i < user->operand_count; i++) {
        buffer_text(printer->out, i > first ? ", " : "");
        print_typed_value(printer, user->operands[i]);
    }
}

// `names` has a word for each bit, from the lowest, each ending in a space.
static void print_bits(Buffer *out, unsigned bits, const char *names, const char *separator) {
    for (; bits && *names; bits >>= 1) {
        size_t length = strcspn(names, " ");
        if (bits & 1)
            buffer_printf(out, "%s%.*s", separator, (int)length, names);
        names += length + 1;
    }
}

static void print_flags(Buffer *out, unsigned flags) {
    if ((flags & FLAGS_FAST_MATH) == FLAGS_FAST_MATH) {
        buffer_text(out, " fast");
        flags &= ~(unsigned)FLAGS_FAST_MATH;
    }
    print_bits(out, flags,
               "nsw nuw exact disjoint nneg inbounds unsigned nnan ninf nsz arcp contract afn "
               "reassoc nounroll denormals ",
               " ");
}

static void print_access(Buffer *out, const Value *value) {
    static const char scopes[][13] = {"singlethread", "wavefront", "workgroup", "agent", "system"};
    Access access = value->access;
    if (access.ordering)
        buffer_printf(out, "%s%s %s", value->op == IR_FENCE ? "" : " ", scopes[access.scope],
                      ordering_name(access.ordering));
    if (access.offset)
        buffer_printf(out, ", offset %d", access.offset);
    if (access.narrow_bytes)
        buffer_printf(out, ", bytes %u", access.narrow_bytes);
    if (value->op != IR_FENCE)
        buffer_printf(out, ", align %" PRIu64, UINT64_C(1) << access.log2_align);
    print_bits(out, access.traits,
               "volatile nontemporal unclobbered invariant one-as signed no-fine-grained no-remote "
               "any-denormal-mode not-private only-local only-global spill ",
               ", ");
    if (access.object)
        buffer_printf(out, ", object %u", access.object);
}

static void print_edges(const Printer *printer, const Value *value) {
    Buffer *out = printer->out;
    const IndexList *successors = &ir_block(printer->function, value->block)->successors;
    if (value->operand_count)
        print_typed_value(printer, value->operands[0]);
    uint32_t count = value->op == IR_SWITCH ? MIN(successors->count, 1) : successors->count;
    for (uint32_t i = 0; i < count; i++)
        buffer_printf(out, "%slabel %%bb%u", i || value->operand_count ? ", " : "",
                      successors->items[i]);
    for (uint32_t i = 1; value->op == IR_SWITCH && i < value->operand_count; i++) {
        buffer_text(out, ", [");
        print_value(printer, value->operands[i]);
        uint32_t target = value->case_targets[i - 1];
        buffer_printf(out, ", %%bb%d]",
                      target < successors->count ? (int)successors->items[target] : -1);
    }
}

static void print_phi(const Printer *printer, const Value *phi) {
    const IndexList *predecessors = &ir_block(printer->function, phi->block)->predecessors;
    print_type_of(printer, phi->type);
    for (uint32_t i = 0; i < phi->operand_count; i++) {
        buffer_text(printer->out, i ? ", [" : " [");
        print_value(printer, phi->operands[i]);
        buffer_printf(printer->out, ", %%bb%d]",
                      i < predecessors->count ? (int)predecessors->items[i] : -1);
    }
}

static void print_call(const Printer *printer, const Value *call) {
    Buffer *out = printer->out;
    print_type_of(printer, call->type);
    buffer_char(out, ' ');
    if (call->op == IR_INLINE_ASM) {
        buffer_text(out, call->inline_asm->has_side_effects ? "asm sideeffect " : "asm ");
        print_quoted(out, call->inline_asm->text);
        buffer_text(out, ", ");
        print_quoted(out, call->inline_asm->constraints);
    } else if (call->op == IR_CALL) {
        print_value(printer, call->operand_count ? call->operands[0] : NO_VALUE);
    } else {
        buffer_printf(out, "@llvm.%s", op_table[call->op].spelling);
        if (op_is(call->op, PROPERTY_FAMILY) && call->intrinsic_name)
            buffer_printf(out, ".%.*s", STRING_ARGS(*call->intrinsic_name));
    }
    buffer_char(out, '(');
    print_operands(printer, call, call->op == IR_CALL);
    buffer_char(out, ')');
}

static bool is_call(const Value *value) {
    return op_is_intrinsic(value->op) || op_is(value->op, PROPERTY_FAMILY) ||
           value->op == IR_CALL || value->op == IR_INLINE_ASM;
}

// As in LLVM, the second operand of arithmetic or a compare does not repeat the type.
static bool has_two_alike(const Function *function, const Value *value) {
    return value->op >= IR_ADD && value->op <= IR_FCMP && value->operand_count == 2 &&
           MAX(value->operands[0], value->operands[1]) < function->value_count &&
           ir_operand(function, value, 0)->type == ir_operand(function, value, 1)->type;
}

static void print_arguments(const Printer *printer, const Value *value) {
    Buffer *out = printer->out;
    if (value->op == IR_PHI) {
        print_phi(printer, value);
    } else if (op_is(value->op, PROPERTY_TERMINATOR)) {
        buffer_text(out, value->op == IR_RET && !value->operand_count ? "void" : "");
        print_edges(printer, value);
    } else if (is_call(value)) {
        print_call(printer, value);
    } else if (has_two_alike(printer->function, value)) {
        print_typed_value(printer, value->operands[0]);
        buffer_text(out, ", ");
        print_value(printer, value->operands[1]);
    } else if (value->op == IR_STORE && value->operand_count == 2) {
        print_typed_value(printer, value->operands[1]);
        buffer_text(out, ", ");
        print_typed_value(printer, value->operands[0]);
    } else {
        if (value->op == IR_LOAD || value->op == IR_BUILD) {
            print_type_of(printer, value->type);
            buffer_text(out, ", ");
        } else if (value->op == IR_ALLOCA) {
            buffer_printf(out, "%u bytes%s", value->slot.size, value->operand_count ? " * " : "");
        }
        print_operands(printer, value, 0);
    }
}

static void print_details(const Printer *printer, const Value *value) {
    Buffer *out = printer->out;
    if (value->op >= IR_TRUNC && value->op <= IR_BITCAST) {
        buffer_text(out, " to ");
        print_type_of(printer, value->type);
    } else if ((value->op >= IR_LOAD && value->op <= IR_FENCE) || value->op == IR_MEMSET) {
        print_access(out, value);
    } else if (op_is_copy(value->op)) {
        print_access(out, value);
        buffer_printf(out, ", source align %" PRIu64, UINT64_C(1) << value->source_log2_align);
    } else if (value->op == IR_PTRADD) {
        buffer_printf(out, ", scale %" PRId64, value->scale);
    } else if (value->op == IR_ALLOCA) {
        buffer_printf(out, ", align %u", value->slot.alignment);
    } else if (value->op == IR_SHUFFLE) {
        for (unsigned i = 0; i < type_length(value->type); i++)
            buffer_printf(out, "%s%d", i ? ", " : ", <", value->shuffle_mask[i]);
        buffer_char(out, '>');
    } else if ((value->op == IR_FDIV || value->op == IR_SQRT) && value->max_ulps > 0) {
        buffer_text(out, ", ulps ");
        print_float(
            out,
            &(Value){.op = IR_CONSTANT, .type = TYPE_F32, .bits = float_to_bits(value->max_ulps)});
    }
}

static void print_instruction(const Printer *printer, ValueId id) {
    Buffer *out = printer->out;
    const Value *value = ir_value(printer->function, id);
    if (value->type != TYPE_VOID) {
        print_value(printer, id);
        buffer_text(out, " = ");
    }
    buffer_text(out, is_call(value) ? "call" : op_table[value->op].spelling);
    print_flags(out, value->flags);
    if (value->op == IR_ICMP || value->op == IR_FCMP)
        buffer_printf(out, " %s", predicate_name(value->op, value->predicate));
    else if (value->op == IR_ATOMIC_RMW && value->predicate < ATOMIC_OP_COUNT)
        buffer_printf(out, " %s", atomic_op_name(value->predicate));
    if (value->op != IR_UNREACHABLE)
        buffer_char(out, ' ');
    print_arguments(printer, value);
    print_details(printer, value);
}

static Printer start_printer(const Function *function, Buffer *out) {
    uint32_t *numbers = NEW_ARRAY(function->scratch, uint32_t, function->value_count);
    uint32_t count = 0;
    VEC_FOR_EACH (block, &function->blocks) {
        VEC_FOR_EACH (id, &block->phis)
            numbers[*id] = ++count;
        VEC_FOR_EACH (id, &block->body)
            if (ir_type(function, *id) != TYPE_VOID)
                numbers[*id] = ++count;
    }
    return (Printer){function, out, numbers};
}

void print_ir_instruction(const Function *function, ValueId id, Buffer *out) {
    Printer printer = start_printer(function, out);
    print_instruction(&printer, id);
}

static void print_lines(const Printer *printer, const IndexList *instructions) {
    VEC_FOR_EACH (id, instructions) {
        buffer_text(printer->out, "  ");
        print_instruction(printer, *id);
        buffer_char(printer->out, '\n');
    }
}

void print_ir(const Function *function, Buffer *out) {
    Printer printer = start_printer(function, out);
    const Global *global = function->global;
    buffer_text(out, global_is_kernel(global) ? "define amdgpu_kernel " : "define ");
    print_type_of(&printer, global->signature.result.type);
    buffer_char(out, ' ');
    print_name(out, '@', global->name);
    buffer_char(out, '(');
    for (uint32_t i = 0; i < global->signature.parameter_count; i++) {
        buffer_text(out, i ? ", " : "");
        print_typed_value(&printer, function->arguments[i]);
    }
    buffer_text(out, ") {\n");
    for (BlockId id = 0; id < function->blocks.count; id++) {
        const Block *block = ir_block(function, id);
        buffer_printf(out, "bb%u:\n", id);
        print_lines(&printer, &block->phis);
        print_lines(&printer, &block->body);
    }
    buffer_text(out, "}\n");
}
