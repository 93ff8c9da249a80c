#include "ir/type_rules.h"

#include "ir/print.h"

static bool is_number(Type type) {
    return type_is_integer(type) || type_is_float(type) || type_is_pointer(type);
}

static Type booleans_like(Type type) {
    return vector_type(TYPE_I1, type_is_vector(type) ? type_length(type) : 0);
}

static bool cast_is_valid(unsigned op, Type from, Type to) {
    if (!type_has_size(from) || !type_has_size(to) || type_is_aggregate(from) ||
        type_is_aggregate(to))
        return false;
    if (op == IR_BITCAST)
        return type_bits(from) == type_bits(to);
    if (type_length(from) != type_length(to))
        return false;
    bool integers = type_is_integer(from) && type_is_integer(to);
    bool floats = type_is_float(from) && type_is_float(to);
    switch (op) {
    case IR_TRUNC: return integers && type_bits(to) < type_bits(from);
    case IR_FPTRUNC: return floats && type_bits(to) < type_bits(from);
    case IR_FPEXT: return floats && type_bits(to) > type_bits(from);
    case IR_FPTOUI:
    case IR_FPTOSI: return type_is_float(from) && type_is_integer(to);
    case IR_UITOFP:
    case IR_SITOFP: return type_is_integer(from) && type_is_float(to);
    case IR_PTRTOINT: return type_is_pointer(from) && type_is_integer(to);
    case IR_INTTOPTR: return type_is_integer(from) && type_is_pointer(to);
    case IR_ADDRSPACECAST: return type_is_pointer(from) && type_is_pointer(to) && from != to;
    default: return integers && type_bits(to) > type_bits(from);
    }
}

// What the letters I, F and T of a signature stand for, once they have been met.
typedef struct {
    Type integer;
    Type real;
    Type any;
} Bindings;

static bool bind(Type *bound, Type type) {
    if (*bound == TYPE_VOID)
        *bound = type;
    return *bound == type;
}

static bool type_matches(char letter, Type type, Bindings *bindings) {
    switch (letter) {
    case 'I': return type_is_integer(type) && bind(&bindings->integer, type);
    case 'F': return type_is_float(type) && bind(&bindings->real, type);
    case 'T': return type_has_size(type) && bind(&bindings->any, type);
    case 'b': return type == TYPE_I1;
    case 'h': return type == TYPE_I16;
    case 'i': return type == TYPE_I32;
    case 'l': return type == TYPE_I64;
    case 'f': return type == TYPE_F32;
    case 'p': return type_is_scalar_pointer(type);
    case 'v': return type == TYPE_VOID;
    default: return type != TYPE_OPAQUE;
    }
}

static bool is_pair(const TypeTable *types, Type type, Type first) {
    return type_kind(type) == KIND_STRUCT && type_member_count(types, type) == 2 &&
           type_member(types, type, 0) == first;
}

// The results that a signature's "*" cannot describe.
static bool result_is_valid(const Function *function, const Value *call) {
    const TypeTable *types = &function->module->types;
    Type first = call->operand_count ? ir_operand(function, call, 0)->type : TYPE_VOID;
    switch (call->op) {
    case IR_UADD_OVERFLOW:
    case IR_SADD_OVERFLOW:
    case IR_USUB_OVERFLOW:
    case IR_SSUB_OVERFLOW:
    case IR_UMUL_OVERFLOW:
    case IR_SMUL_OVERFLOW:
    case IR_HW_DIV_SCALE:
        return is_pair(types, call->type, first) &&
               (call->op != IR_HW_DIV_SCALE || first == TYPE_F32 || first == TYPE_F64) &&
               type_member(types, call->type, 1) == booleans_like(first);
    case IR_FREXP:
        return is_pair(types, call->type, first) &&
               type_is_integer(type_member(types, call->type, 1)) &&
               type_length(type_member(types, call->type, 1)) == type_length(first);
    case IR_MODF:
    case IR_SINCOS:
        return is_pair(types, call->type, first) && type_member(types, call->type, 1) == first;
    case IR_DISPATCH_PTR:
    case IR_QUEUE_PTR:
    case IR_KERNARG_SEGMENT_PTR:
    case IR_IMPLICITARG_PTR: return type_bits(call->type) == 64;
    case IR_IS_SHARED:
    case IR_IS_PRIVATE: return type_bits(first) == 64;
    case IR_IS_FPCLASS: return call->type == booleans_like(first);
    case IR_LDEXP: {
        Type exponent = ir_operand(function, call, 1)->type;
        return !type_is_vector(exponent) || type_length(exponent) == type_length(first);
    }
    case IR_MEMSET:
    case IR_MEMCPY:
    case IR_MEMMOVE:
        return type_is_scalar_integer(ir_operand(function, call, 2)->type) &&
               (call->op != IR_MEMSET ||
                type_is_scalar_integer(ir_operand(function, call, 1)->type));
    case IR_POWI: return type_is_scalar_integer(ir_operand(function, call, 1)->type);
    case IR_PTRMASK:
        return type_is_pointer(first) &&
               type_length(ir_operand(function, call, 1)->type) == type_length(first);
    case IR_UCMP:
    case IR_SCMP:
    case IR_LROUND:
    case IR_LLROUND:
    case IR_LRINT:
    case IR_LLRINT:
    case IR_FPTOUI_SAT:
    case IR_FPTOSI_SAT:
        return type_is_integer(call->type) && type_length(call->type) == type_length(first);
    case IR_HW_FREXP_EXP:
    case IR_HW_MUL_U24:
    case IR_HW_MUL_I24:
        return type_element_bits(call->type) <= 64 && type_element_bits(call->type) >= 16 &&
               !type_is_vector(call->type) && !type_is_vector(first);
    case IR_HW_CVT_PKRTZ: return call->type == vector_type(TYPE_F16, 2);
    case IR_MAKE_BUFFER_RESOURCE:
        return type_is_scalar_integer(ir_operand(function, call, 2)->type);
    default: return !op_is(call->op, PROPERTY_FAMILY) || call->intrinsic_name;
    }
}

static const char *check_intrinsic(const Function *function, const Value *call) {
    const char *letter = op_table[call->op].signature;
    Bindings bindings = {0};
    if (!type_matches(*letter, call->type, &bindings))
        return "its result has the wrong type";
    uint32_t index = 0;
    for (letter += 2; *letter && *letter != '.'; letter++, index++) {
        if (index == call->operand_count)
            return "it has too few arguments";
        const Value *argument = ir_operand(function, call, index);
        if (*letter == '#' && !value_is_constant(argument))
            return "an argument that must be a constant is not one";
        letter += *letter == '#';
        if (!type_matches(*letter, argument->type, &bindings))
            return "an argument has the wrong type";
    }
    if (!*letter && index < call->operand_count)
        return "it has too many arguments";
    return result_is_valid(function, call) ? NULL : "its types do not fit together";
}

static bool members_are_valid(const Function *function, const Value *whole) {
    const TypeTable *types = &function->module->types;
    if ((!type_is_vector(whole->type) && !type_is_aggregate(whole->type)) ||
        type_member_count(types, whole->type) != whole->operand_count)
        return false;
    for (uint32_t i = 0; i < whole->operand_count; i++)
        if (ir_operand(function, whole, i)->type != type_member(types, whole->type, i))
            return false;
    return true;
}

static bool member_is_valid(const Function *function, Type whole, const Value *index, Type member) {
    const TypeTable *types = &function->module->types;
    if (!type_is_scalar_integer(index->type))
        return false;
    if (type_is_vector(whole))
        return member == type_element(whole);
    return type_is_aggregate(whole) && value_is_constant(index) &&
           index->bits < type_member_count(types, whole) &&
           member == type_member(types, whole, index->bits);
}

static bool atomic_type_is_valid(const Value *value) {
    if (value->predicate >= ATOMIC_FADD && value->predicate <= ATOMIC_FMINIMUM)
        return type_is_float(value->type) || // Legal IR has a pair of bfloats as integers.
               (value->type == TYPE_V2I16 && value->predicate == ATOMIC_FADD);
    if (value->predicate == ATOMIC_XCHG)
        return is_number(value->type);
    return value->predicate < ATOMIC_OP_COUNT && type_is_scalar_integer(value->type);
}

static bool ordering_is_valid(unsigned op, unsigned ordering) {
    if (op != IR_LOAD && op != IR_STORE)
        return ordering >= ORDERING_MONOTONIC;
    return ordering != ORDERING_ACQ_REL &&
           ordering != (op == IR_LOAD ? ORDERING_RELEASE : ORDERING_ACQUIRE);
}

static const char *check_access(const Value *value, Type address, Type moved) {
    Access access = value->access;
    if (!type_is_scalar_pointer(address))
        return "the address must be a pointer";
    if (!type_has_size(moved) || (access.ordering && type_is_aggregate(moved)))
        return "it cannot move this type";
    if (access.narrow_bytes && (moved != TYPE_I32 || access.narrow_bytes > 2))
        return "a narrow access moves one or two bytes of an i32";
    return ordering_is_valid(value->op, access.ordering) ? NULL : "it cannot have this ordering";
}

static bool call_is_valid(const Function *function, const Value *call) {
    if (call->call && call->call->registers)
        return call->operand_count == call->call->parameter_count + 1;
    if (!call->call || call->operand_count != call->call->parameter_count + 1 ||
        !type_is_scalar_pointer(ir_operand(function, call, 0)->type))
        return false;
    for (uint32_t i = 1; i < call->operand_count; i++)
        if (ir_operand(function, call, i)->type != call->call->parameters[i - 1].type)
            return false;
    return call->type == call->call->result.type && call->type != TYPE_OPAQUE;
}

static bool switch_is_valid(const Function *function, const Value *value, Type type) {
    uint32_t successors = ir_block(function, value->block)->successors.count;
    for (uint32_t i = 1; i < value->operand_count; i++) {
        const Value *constant = ir_operand(function, value, i);
        if ((constant->op != IR_CONSTANT && constant->op != IR_WIDE_CONSTANT) ||
            constant->type != type || value->case_targets[i - 1] >= successors)
            return false;
    }
    return type_is_scalar_integer(type);
}

static bool phi_is_valid(const Function *function, const Value *phi) {
    for (uint32_t i = 0; i < phi->operand_count; i++)
        if (ir_operand(function, phi, i)->type != phi->type)
            return false;
    return type_has_size(phi->type);
}

static bool pointer_sum_is_valid(Type type, Type pointer, Type index) {
    return type_is_pointer(type) && (pointer == type || pointer == type_element(type)) &&
           type_is_integer(index) &&
           (!type_is_vector(index) || type_length(index) == type_length(type));
}

// Each case gives its rule unless the instruction keeps it.
#define RULE(holds, rule) ((holds) ? NULL : (rule))

static const char *check_memory_or_control(const Function *function, const Value *value,
                                           const Type *types) {
    Type type = value->type;
    uint32_t count = value->operand_count;
    switch (value->op) {
    case IR_LOAD: return count == 1 ? check_access(value, types[0], type) : "it needs an address";
    case IR_STORE:
        return count == 2 && type == TYPE_VOID ? check_access(value, types[0], types[1])
                                               : "it needs an address and a value";
    case IR_ATOMIC_RMW:
        return count == 2 && types[1] == type && atomic_type_is_valid(value)
                   ? check_access(value, types[0], type)
                   : "the operation does not work on this type";
    case IR_CMPXCHG:
        return count == 3 && types[1] == type && types[2] == type &&
                       (type_is_scalar_integer(type) || type_is_scalar_pointer(type))
                   ? check_access(value, types[0], type)
                   : "it needs two integers or pointers";
    case IR_FENCE:
        return RULE(value->access.ordering >= ORDERING_ACQUIRE, "it must acquire or release");
    case IR_ALLOCA:
        return RULE(type == pointer_type(SPACE_PRIVATE) && is_power_of_two(value->slot.alignment) &&
                        (count == 0 || (count == 1 && type_is_scalar_integer(types[0]))),
                    "it needs an alignment and an integer count, and gives a private pointer");
    case IR_CALL: return RULE(call_is_valid(function, value), "it does not fit its signature");
    case IR_INLINE_ASM:
        return RULE(value->inline_asm && type != TYPE_OPAQUE,
                    "it needs a text and a result with a size");
    case IR_ASM_RESULT:
    case IR_ASM_UNIFORM_RESULT:
        return RULE(count == 1 && ir_operand(function, value, 0)->op == IR_INLINE_ASM,
                    "it must read inline assembly");
    case IR_PHI: return RULE(phi_is_valid(function, value), "its operands must have its type");
    case IR_BR:
    case IR_UNREACHABLE: return RULE(count == 0, "it has no operands");
    case IR_COND_BR: return RULE(count == 1 && types[0] == TYPE_I1, "the condition must be an i1");
    case IR_SWITCH:
        return RULE(switch_is_valid(function, value, types[0]),
                    "it needs an integer, and constants of its type");
    case IR_RET:
        // The expansions may put a result in memory, or find it empty.
        return RULE(count > 0 || function->global->signature.result.type == TYPE_VOID ||
                        function->argument_registers,
                    "the function has a result");
    default: return NULL;
    }
}

const char *broken_type_rule(const Function *function, const Value *value, const Type *types) {
    Type type = value->type;
    uint32_t count = value->operand_count;
    bool binary = count == 2 && types[0] == type && types[1] == type;
    switch (value->op) {
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR:
        if (count == 2 && type == TYPE_I64 && types[0] == type && types[1] == TYPE_I32)
            return NULL;
        // fall through
    case IR_ADD:
    case IR_SUB:
    case IR_MUL:
    case IR_UDIV:
    case IR_SDIV:
    case IR_UREM:
    case IR_SREM:
    case IR_AND:
    case IR_OR:
    case IR_XOR: return RULE(binary && type_is_integer(type), "it needs two integers of one type");
    case IR_FADD:
    case IR_FSUB:
    case IR_FMUL:
    case IR_FDIV:
    case IR_FREM: return RULE(binary && type_is_float(type), "it needs two floats of one type");
    case IR_FNEG:
        return RULE(count == 1 && types[0] == type && type_is_float(type), "it needs a float");
    case IR_UMUL_HIGH:
    case IR_SMUL_HIGH: return RULE(binary && type == TYPE_I32, "it works on i32");
    case IR_FIND_HIGH_BIT:
    case IR_FIND_LOW_BIT:
        return RULE(count == 1 && types[0] == type && type == TYPE_I32, "it works on i32");
    case IR_FREEZE:
    case IR_LANE_COPY: return RULE(count == 1 && types[0] == type, "it keeps its operand's type");
    case IR_ICMP:
    case IR_FCMP:
        if (!is_number(types[0]) || type_is_float(types[0]) != (value->op == IR_FCMP))
            return value->op == IR_FCMP ? "it compares floats" : "it compares integers or pointers";
        return RULE(count == 2 && types[0] == types[1] && type == booleans_like(types[0]) &&
                        *predicate_name(value->op, value->predicate),
                    "it needs a predicate and two operands of one type, and gives i1");
    case IR_SELECT:
        return RULE(count == 3 && types[1] == type && types[2] == type &&
                        (types[0] == TYPE_I1 || types[0] == booleans_like(type)),
                    "it needs an i1, or one for each element, and two values of one type");
    case IR_PTRADD:
        return RULE(count == 2 && pointer_sum_is_valid(type, types[0], types[1]),
                    "it needs a pointer and an integer, or as many of each");
    case IR_BUILD:
        return RULE(members_are_valid(function, value), "its operands must be its type's members");
    case IR_EXTRACT:
        return RULE(count == 2 &&
                        member_is_valid(function, types[0], ir_operand(function, value, 1), type),
                    "it needs the index of a member of its result's type");
    case IR_INSERT:
        return RULE(count == 3 && types[0] == type &&
                        member_is_valid(function, type, ir_operand(function, value, 2), types[1]),
                    "it needs the index of a member of the new value's type");
    case IR_SHUFFLE:
        return RULE(count == 2 && types[0] == types[1] && type_is_vector(types[0]) &&
                        type_is_vector(type) && type_element(type) == type_element(types[0]) &&
                        value->shuffle_mask,
                    "it needs two vectors of one type and a mask");
    default: break;
    }
    if (value->op >= IR_TRUNC && value->op <= IR_BITCAST)
        return RULE(count == 1 && cast_is_valid(value->op, types[0], type),
                    "it cannot convert between these types");
    if (op_is_intrinsic(value->op))
        return check_intrinsic(function, value);
    return check_memory_or_control(function, value, types);
}
