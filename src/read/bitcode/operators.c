// The codes of operators, predicates and flags, as instructions and constant expressions use them.
#include "read/bitcode/decoder.h"

Op binary_operator(const Decoder *decoder, uint64_t code, Type type) {
    static const uint16_t of_integers[] = {IR_ADD,  IR_SUB,  IR_MUL, IR_UDIV, IR_SDIV,
                                           IR_UREM, IR_SREM, IR_SHL, IR_LSHR, IR_ASHR,
                                           IR_AND,  IR_OR,   IR_XOR};
    static const uint16_t of_floats[COUNT_OF(of_integers)] = {IR_FADD, IR_FSUB, IR_FMUL, IR_NONE,
                                                              IR_FDIV, IR_NONE, IR_FREM};
    const uint16_t *operators = type_is_float(type) ? of_floats : of_integers;
    if (code >= COUNT_OF(of_integers) || operators[code] == IR_NONE)
        DECODER_FAIL(decoder, "%s has no binary operator %" PRIu64,
                     decoder_type_name(decoder, type), code);
    return operators[code];
}

Op cast_operator(const Decoder *decoder, uint64_t code) {
    static const uint16_t casts[] = {
        IR_TRUNC,   IR_ZEXT,  IR_SEXT,     IR_FPTOUI,   IR_FPTOSI,  IR_UITOFP,        IR_SITOFP,
        IR_FPTRUNC, IR_FPEXT, IR_PTRTOINT, IR_INTTOPTR, IR_BITCAST, IR_ADDRSPACECAST, IR_PTRTOINT};
    if (code >= COUNT_OF(casts))
        DECODER_FAIL(decoder, "there is no cast %" PRIu64, code);
    return casts[code];
}

// `flags` has the meaning of each bit, from the lowest.
static uint16_t translate_bits(uint64_t bits, const uint16_t *flags, unsigned count) {
    uint16_t result = 0;
    for (bits &= low_bits(count); bits; bits &= bits - 1)
        result |= flags[trailing_zeros(bits)];
    return result;
}

uint16_t fast_math_flags(uint64_t bits) {
    static const uint16_t flags[] = {FLAGS_FAST_MATH, FLAG_NNAN,     FLAG_NINF, FLAG_NSZ,
                                     FLAG_ARCP,       FLAG_CONTRACT, FLAG_AFN,  FLAG_REASSOC};
    return translate_bits(bits, flags, COUNT_OF(flags));
}

uint16_t operator_flags(Op op, uint64_t bits) {
    static const uint16_t of_wrapping[] = {FLAG_NUW, FLAG_NSW};
    static const uint16_t of_addresses[] = {FLAG_INBOUNDS, 0, FLAG_NUW};
    switch (op) {
    case IR_ADD:
    case IR_SUB:
    case IR_MUL:
    case IR_SHL:
    case IR_TRUNC: return translate_bits(bits, of_wrapping, COUNT_OF(of_wrapping));
    case IR_PTRADD: return translate_bits(bits, of_addresses, COUNT_OF(of_addresses));
    case IR_UDIV:
    case IR_SDIV:
    case IR_LSHR:
    case IR_ASHR: return bits & 1 ? FLAG_EXACT : 0;
    case IR_OR: return bits & 1 ? FLAG_DISJOINT : 0;
    case IR_ZEXT:
    case IR_UITOFP: return bits & 1 ? FLAG_NON_NEGATIVE : 0;
    default: return fast_math_flags(bits);
    }
}

ValueId build_comparison(Decoder *decoder, uint64_t predicate, ValueId left, ValueId right) {
    enum {
        FIRST_OF_INTEGERS = 32
    };
    static const uint8_t of_integers[] = {ICMP_EQ,  ICMP_NE,  ICMP_UGT, ICMP_UGE, ICMP_ULT,
                                          ICMP_ULE, ICMP_SGT, ICMP_SGE, ICMP_SLT, ICMP_SLE};
    Builder *builder = &decoder->body.builder;
    Type type = ir_type(builder->function, left);
    if (type_is_float(type) && predicate <= FCMP_TRUE)
        return build_compare(builder, (unsigned)predicate, left, right);
    if (type_is_float(type) || type_is_aggregate(type) ||
        predicate - FIRST_OF_INTEGERS >= COUNT_OF(of_integers))
        DECODER_FAIL(decoder, "%s has no predicate %" PRIu64, decoder_type_name(decoder, type),
                     predicate);
    return build_compare(builder, of_integers[predicate - FIRST_OF_INTEGERS], left, right);
}

Type need_vector(const Decoder *decoder, Type type) {
    if (!type_is_vector(type))
        DECODER_FAIL(decoder, "a vector is needed here, not %s", decoder_type_name(decoder, type));
    return type;
}
