// A function's blocks and their edges. A first sweep finds the blocks and the temporaries, which
// may be used before they are defined.
#include "mir/foreign.h"
#include "mir/live_registers.h"
#include "mir/reader.h"
#include "mir/words.h"

typedef struct {
    BlockId id;
    BlockNotes *notes;
    bool lists_successors;
    uint32_t bundle_start; // One more than the index of the open bundle's first instruction, or 0.
} OpenBlock;

static void read_block_label(Reader *reader, Scanner *line) {
    const char *start = line->next;
    uint32_t *id = int_map_slot(reader->function->scratch, &reader->blocks,
                                scan_id(line, UINT32_MAX, "a block's number"));
    if (*id)
        SCAN_FAIL(line, start, "the block is defined twice");
    *id = mir_new_block(reader->function) + 1;
    MirBlock *block = mir_block(reader->function, *id - 1);
    BlockNotes *notes = NEW(reader->arena, BlockNotes);
    block->notes = notes;

    const char *label = line->next;
    scan_verbatim(line, ":");
    notes->label = text_between(label, line->next);
    scan_expect(line, ":");
    Scanner attributes = scanner_over(line, notes->label);
    scan_word(&attributes, ".-$");
    for (bool more = scan_take(&attributes, "("); more; more = scan_take(&attributes, ",")) {
        if (scan_take(&attributes, "align "))
            block->log2_align =
                (uint8_t)(trailing_zeros(scan_index(&attributes, INT32_MAX, "an alignment")) % 64);
        scan_balanced(&attributes, ",)");
    }
}

static void declare_blocks_and_temps(Reader *reader, Scanner lines) {
    while (lines.next < lines.end) {
        Scanner line = scanner_over(&lines, scan_next_line(&lines));
        if (scan_take(&line, "bb."))
            read_block_label(reader, &line);
        if (!reader->function->foreign)
            scan_take(&line, HIDDEN_INST_MARK);
        declare_temps(reader, line);
    }
}

static void add_successor(Reader *reader, OpenBlock *open, BlockId to, uint32_t weight) {
    MirFunction *function = reader->function;
    mir_add_edge(function, GRAPH_LINEAR, open->id, to);
    if (function->foreign)
        mir_add_edge(function, GRAPH_LOGICAL, open->id, to);
    vec_push(reader->arena, &open->notes->edges,
             (EdgeNotes){mir_block(function, to)->notes, weight});
}

// Edges are added block by block, so a repeated one would be the target's last.
static bool has_edge(const MirFunction *function, BlockId from, BlockId to) {
    const IndexList *predecessors = &mir_block(function, to)->predecessors[GRAPH_LINEAR];
    return predecessors->count && vec_last(predecessors) == from;
}

static void read_successors(Reader *reader, OpenBlock *open) {
    Scanner *scanner = &reader->scanner;
    open->lists_successors = true;
    for (bool more = !scan_at_line_end(scanner); more; more = scan_take(scanner, ",")) {
        const char *start = scan_blanks(scanner);
        BlockId to = read_block_reference(reader);
        if (reader->function->foreign && has_edge(reader->function, open->id, to))
            SCAN_FAIL(scanner, start, "the successor is listed twice");
        uint32_t weight = 0;
        if (scan_take(scanner, "(")) {
            weight = scan_index(scanner, UINT32_MAX, "a probability");
            scan_expect(scanner, ")");
        }
        add_successor(reader, open, to, weight);
    }
}

static void read_live_ins(Reader *reader, OpenBlock *open) {
    Scanner *scanner = &reader->scanner;
    for (bool more = !scan_at_line_end(scanner); more; more = scan_take(scanner, ",")) {
        const char *start = scan_blanks(scanner);
        Operand reg = read_physical_register(scanner);
        if (scan_peek(scanner) == ':' && scan_take(scanner, ":"))
            scan_integer(scanner);
        // wavelc's own are derived again when they are needed.
        if (reader->function->foreign)
            vec_push(reader->arena, &open->notes->live_ins,
                     (LiveIn){reg, text_between(start, scanner->next)});
    }
}

static bool ends_flow(const MirFunction *function, const MirBlock *block) {
    return !may_fall_through(block) ||
           (foreign_traits(function, &vec_last(&block->insts)) & FOREIGN_ENDS_FLOW);
}

static void infer_successors(Reader *reader, OpenBlock *open) {
    MirFunction *function = reader->function;
    const MirBlock *block = mir_block(function, open->id);
    VEC_FOR_EACH (inst, &block->insts) {
        for (uint32_t i = 0; i < inst->source_count; i++) {
            Operand source = inst_sources(inst)[i];
            if (source.kind == OPERAND_BLOCK && !has_edge(function, open->id, source.target.index))
                add_successor(reader, open, source.target.index, 0);
        }
    }
    BlockId next = open->id + 1;
    if (!open->notes->ends_flow && next < function->blocks.count &&
        !has_edge(function, open->id, next))
        add_successor(reader, open, next, 0);
}

static void close_block(Reader *reader, OpenBlock *open) {
    if (!open->notes)
        return;
    if (open->bundle_start)
        SCAN_FAIL(&reader->scanner, reader->scanner.next, "expected '}' to end the bundle");
    const MirBlock *block = mir_block(reader->function, open->id);
    open->notes->ends_flow = block->insts.count && ends_flow(reader->function, block);
    if (!open->lists_successors)
        infer_successors(reader, open);

    uint64_t total = 0;
    VEC_FOR_EACH (edge, &open->notes->edges)
        total += edge->probability;
    uint64_t divisor = total ? total : open->notes->edges.count;
    VEC_FOR_EACH (edge, &open->notes->edges)
        edge->probability =
            (uint32_t)(((total ? edge->probability : 1) * CERTAIN + divisor / 2) / divisor);
}

static void read_instruction_line(Reader *reader, OpenBlock *open) {
    Scanner *scanner = &reader->scanner;
    MirBlock *block = mir_block(reader->function, open->id);
    while (!scan_at_line_end(scanner)) {
        const char *start = scanner->next;
        if (scan_take(scanner, "}")) {
            if (!open->bundle_start)
                SCAN_FAIL(scanner, start, "no bundle is open");
            open->bundle_start = 0;
            continue;
        }
        read_instruction(reader, block, open->bundle_start != 0);
        if (scan_take(scanner, "{")) {
            if (open->bundle_start)
                SCAN_FAIL(scanner, scanner->next - 1, "bundles cannot be nested");
            open->bundle_start = block->insts.count;
        } else if (!scan_at_line_end(scanner) && scan_peek(scanner) != '}') {
            SCAN_FAIL(scanner, scanner->next, "expected ',' or the end of the instruction");
        }
    }
}

static void read_own_comment(Reader *reader, OpenBlock *open) {
    Scanner *scanner = &reader->scanner;
    if (scan_take(scanner, LOGICAL_SUCCESSORS_MARK)) {
        do
            mir_add_edge(reader->function, GRAPH_LOGICAL, open->id, read_block_reference(reader));
        while (scan_take(scanner, ","));
    } else if (scan_take(scanner, LOOP_DEPTH_MARK)) {
        mir_block(reader->function, open->id)->loop_depth =
            (uint16_t)scan_index(scanner, UINT16_MAX, "a loop depth");
    } else {
        scan_take(scanner, HIDDEN_INST_MARK);
    }
}

static void read_line(Reader *reader, OpenBlock *open) {
    Scanner *scanner = &reader->scanner;
    if (scan_take(scanner, "bb.")) {
        close_block(reader, open);
        BlockId id = open->notes ? open->id + 1 : ENTRY_BLOCK;
        *open =
            (OpenBlock){.id = id, .notes = (BlockNotes *)mir_block(reader->function, id)->notes};
        scan_balanced(scanner, ":");
        scan_expect(scanner, ":");
    }
    if (open->notes && !reader->function->foreign)
        read_own_comment(reader, open);
    if (scan_at_line_end(scanner))
        return;
    if (!open->notes)
        SCAN_FAIL(scanner, scanner->next, "expected a block, such as 'bb.0:'");
    if (scan_take(scanner, "successors:"))
        read_successors(reader, open);
    else if (scan_take(scanner, "liveins:"))
        read_live_ins(reader, open);
    else
        read_instruction_line(reader, open);
    if (!scan_at_line_end(scanner))
        SCAN_FAIL(scanner, scanner->next, "expected ',' or the end of the line");
}

static MirForm find_form(const Reader *reader) {
    const MirFunction *function = reader->function;
    bool *defined = NEW_ARRAY(function->scratch, bool, function->temps.count);
    bool has_temps = false;
    bool is_ssa = !reader->notes->denies_ssa;
    VEC_FOR_EACH (block, &function->blocks) {
        VEC_FOR_EACH (inst, &block->insts) {
            for (uint32_t i = 0; i < inst_operand_count(inst); i++) {
                Operand operand = inst->operands[i];
                has_temps |= operand_is_temp(operand);
                if (!operand_is_temp(operand) || !inst_writes_operand(inst, i))
                    continue;
                Temp temp = function->temps.items[operand.temp];
                is_ssa &= !defined[operand.temp] && operand.dwords == temp.dwords &&
                          (!(operand.flags & REGISTER_HALF) || (temp.flags & TEMP_HALF));
                defined[operand.temp] = true;
            }
        }
    }
    if (!has_temps)
        return FORM_ALLOCATED;
    return is_ssa ? FORM_SSA : FORM_VIRTUAL;
}

void read_body(Reader *reader, String body) {
    MirFunction *function = reader->function;
    Scanner lines = scanner_over(&reader->scanner, body);
    declare_blocks_and_temps(reader, lines);
    OpenBlock open = {0};
    while (lines.next < lines.end) {
        reader->scanner = scanner_over(&lines, scan_next_line(&lines));
        read_line(reader, &open);
    }
    close_block(reader, &open);
    VEC_FOR_EACH (block, &function->blocks)
        order_phi_sources(reader, block);
    VEC_FOR_EACH (temp, &function->temps)
        if (temp != function->temps.items && temp->dwords == 0) // Numbered, and never used.
            *temp = (Temp){OPERAND_VGPR, 1, 0};
    if (function->foreign)
        function->form = find_form(reader);
}
