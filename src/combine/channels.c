// Narrows each read of an image to the channels that are used, which saves their registers and
// their share of the bandwidth. Once vectors are taken apart, a fourth channel often is not.
//
// Needs: no dead code.
#include "combine/passes.h"
#include "ir/image.h"

enum {
    ALL_CHANNELS = 0xF
};

static bool is_narrowable_read(const Function *function, const Value *value) {
    if (value->op != IR_IMAGE_READ || !type_is_vector(value->type))
        return false;
    ImageForm form = image_form(function, value);
    return !(form.flags & (MEMORY_TFE | MEMORY_LWE | MEMORY_D16)) &&
           !opcode_is(form.opcode, OPCODE_GATHER) &&
           !(opcode_table[form.opcode].image_address & ADDRESS_RAY) &&
           count_ones(form.dmask) == type_length(value->type);
}

// The read that a vector is, perhaps under another type of element, or NO_VALUE.
static ValueId read_behind(const Function *function, ValueId id) {
    const Value *value = ir_value(function, id);
    if (value->op == IR_BITCAST &&
        type_length(value->type) == type_length(ir_operand(function, value, 0)->type))
        id = value->operands[0];
    return is_narrowable_read(function, ir_value(function, id)) ? id : NO_VALUE;
}

static void note_uses(const Function *function, const IndexList *users, uint8_t *used) {
    VEC_FOR_EACH (id, users) {
        const Value *user = ir_value(function, *id);
        if (user->op == IR_BITCAST && read_behind(function, *id))
            continue;
        for (uint32_t i = 0; i < user->operand_count; i++)
            used[read_behind(function, user->operands[i])] |=
                user->op == IR_EXTRACT ? 1U << ir_operand(function, user, 1)->bits % 4
                                       : ALL_CHANNELS;
    }
}

static Type narrowed_type(Type type, unsigned used) {
    return vector_type(type_element(type), count_ones(used) > 1 ? count_ones(used) : 0);
}

static void narrow_read(Function *function, Value *read, unsigned used) {
    ImageForm form = image_form(function, read);
    unsigned kept = 0;
    for (unsigned rest = form.dmask, element = 0; rest; rest &= rest - 1, element++)
        kept |= (used >> element & 1) << trailing_zeros(rest);
    form.dmask = (uint8_t)kept;
    read->operands[IMAGE_OPERAND_FORM] = image_form_constant(function, form);
}

static void narrow_extract(Function *function, Value *extract, unsigned used) {
    unsigned below =
        count_ones(used & low_bits((unsigned)ir_operand(function, extract, 1)->bits % 4));
    extract->operands[1] = ir_constant(function, TYPE_I32, below);
    if (count_ones(used) == 1)
        extract->replacement = extract->operands[0];
}

static bool reads_images(const Function *function) {
    VEC_FOR_EACH (block, &function->blocks)
        VEC_FOR_EACH (id, &block->body)
            if (is_narrowable_read(function, ir_value(function, *id)))
                return true;
    return false;
}

void narrow_image_reads(Function *function) {
    if (!ir_may_have(function, IR_IMAGE_READ) || !reads_images(function))
        return;
    uint8_t *used = NEW_ARRAY(function->scratch, uint8_t, function->value_count);
    VEC_FOR_EACH (block, &function->blocks) {
        note_uses(function, &block->phis, used);
        note_uses(function, &block->body, used);
    }
    // Going backwards changes the users of a read while it is still known for what it was.
    bool changed = false;
    for (BlockId block = function->blocks.count; block-- > 0;) {
        const IndexList *body = &ir_block(function, block)->body;
        for (uint32_t i = body->count; i-- > 0;) {
            Value *value = ir_value(function, body->items[i]);
            ValueId read = read_behind(function, value->op == IR_EXTRACT ? value->operands[0]
                                                                         : body->items[i]);
            if (!read || !used[read] ||
                count_ones(used[read]) >= type_length(ir_type(function, read)))
                continue;
            changed = true;
            if (value->op == IR_EXTRACT) {
                narrow_extract(function, value, used[read]);
                continue;
            }
            if (value->op == IR_IMAGE_READ)
                narrow_read(function, value, used[read]);
            value->type = narrowed_type(value->type, used[read]);
        }
    }
    if (changed)
        ir_resolve_all(function);
}
