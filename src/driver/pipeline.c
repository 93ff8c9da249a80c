#include "driver/pipeline.h"

#include "combine/passes.h"
#include "expand/passes.h"
#include "object/passes.h"
#include "opt/passes.h"
#include "peephole/passes.h"
#include "regalloc/passes.h"
#include "schedule/passes.h"
#include "select/select.h"
#include "structure/passes.h"

// llc lowers copies after si-optimize-exec-masking, so its MIR may still have some by then.
static void lower_foreign_copies(MirFunction *function) {
    if (function->foreign)
        lower_copies(function);
}

// Where llc has a pass with the same job, the name is llc's, so that one test can drive both
// compilers. A pass may appear more than once.
//
//   {"name", OPTIONAL, .on_ir = function},
//   {"name", REQUIRED, ON_SSA, .on_mir = function},
const Pass pipeline[] = {
    // Clean up.
    {"inline", REQUIRED, .on_ir = inline_calls},
    {"lower-switch", REQUIRED, .on_ir = lower_switches},
    {"fix-irreducible", REQUIRED, .on_ir = make_reducible},
    {"loop-rotate", OPTIONAL, .on_ir = rotate_loops},
    {"sroa", OPTIONAL, .on_ir = promote_allocas},
    {"infer-address-spaces", REQUIRED, .on_ir = infer_address_spaces},
    {"simplifycfg", OPTIONAL, .on_ir = simplify_cfg},
    {"simplify", OPTIONAL, .on_ir = simplify},
    {"licm", OPTIONAL, .on_ir = hoist_invariants},
    {"loop-unroll", OPTIONAL, .on_ir = unroll_loops},
    {"sroa-indexed", OPTIONAL, .on_ir = promote_indexed_allocas},
    {"vector-phis", OPTIONAL, .on_ir = form_vector_phis},
    {"simplifycfg", OPTIONAL, .on_ir = simplify_cfg},
    {"sink-into-branches", OPTIONAL, .on_ir = sink_into_branches},

    // Expand what the chip lacks.
    {"expand", REQUIRED, .on_ir = expand_to_legal},
    {"simplify-legal", OPTIONAL, .on_ir = simplify_legal},
    {"licm", OPTIONAL, .on_ir = hoist_invariants},

    // Combine.
    {"narrow-images", OPTIONAL, .on_ir = narrow_image_reads},
    {"annotate-accesses", OPTIONAL, .on_ir = annotate_accesses},
    {"split-addresses", OPTIONAL, .on_ir = split_addresses},
    {"merge-accesses", OPTIONAL, .on_ir = merge_accesses},
    {"combine-bytes", OPTIONAL, .on_ir = combine_bytes},
    {"pack-integers", OPTIONAL, .on_ir = pack_integer_pairs},
    {"combine-multiplies", OPTIONAL, .on_ir = combine_multiplies},
    {"pack-floats", OPTIONAL, .on_ir = pack_float_pairs},
    {"sink-past-gates", OPTIONAL, .on_ir = sink_past_gates},
    {"sink", OPTIONAL, .on_ir = sink_index_arithmetic},
    {"amdgpu-atomic-optimizer", OPTIONAL, .on_ir = combine_uniform_atomics},

    // Structure the control flow, and select instructions.
    {"structurize", REQUIRED, .on_ir = structure_control_flow},
    {"amdgpu-isel", REQUIRED, .select = select_instructions},

    // Optimise and schedule the machine IR in SSA form.
    {"fold-constant-shifts", REQUIRED, ON_SSA, .on_mir = fold_constant_shifts},
    {"merge-half-loads", OPTIONAL, ON_SSA, .on_mir = merge_half_loads},
    {"pair-lds-accesses", OPTIONAL, ON_SSA, .on_mir = pair_lds_accesses},
    {"fold-dpp-moves", OPTIONAL, ON_SSA, .on_mir = fold_dpp_moves},
    {"si-peephole-sdwa", OPTIONAL, ON_SSA, .on_mir = fold_subword_selects},
    {"machine-scheduler", OPTIONAL, ON_SSA, .on_mir = schedule_instructions},

    // Allocate registers.
    {"si-wqm", REQUIRED, ON_SSA, .on_mir = widen_exec},
    {"regalloc", REQUIRED, ON_SSA, .on_mir = allocate_registers},
    {"postrapseudos", REQUIRED, ON_ALLOCATED, .on_mir = lower_copies},

    // Optimise with physical registers.
    {"drop-repeated-constants", OPTIONAL, ON_ALLOCATED, .on_mir = drop_repeated_constants},
    {"branch-folder", OPTIONAL, ON_ALLOCATED, .on_mir = fold_branches},
    {"si-optimize-exec-masking", OPTIONAL, ON_ALLOCATED, .on_mir = optimise_exec_masking},
    {"postrapseudos", REQUIRED, ON_ALLOCATED, .on_mir = lower_foreign_copies},
    {"si-shrink-instructions", OPTIONAL, ON_ANY_FORM, .on_mir = shrink_instructions},
    {"gcn-create-vopd", OPTIONAL, ON_ALLOCATED, .on_mir = form_dual_issue},

    // Make the code safe to run.
    {"expand-inline-asm", REQUIRED, ON_ALLOCATED, .on_mir = expand_inline_asm},
    {"expand-relative-addresses", REQUIRED, ON_ALLOCATED, .on_mir = expand_relative_addresses},
    {"si-memory-legalizer", REQUIRED, ON_ALLOCATED, .on_mir = apply_memory_model},
    {"si-insert-waitcnts", REQUIRED, ON_ALLOCATED, .on_mir = insert_waits},
    {"post-RA-hazard-rec", REQUIRED, ON_ALLOCATED, .on_mir = resolve_hazards},

    // Add the hints that make it quicker.
    {"si-insert-hard-clauses", OPTIONAL, ON_ALLOCATED, .on_mir = insert_clauses},
    {"amdgpu-insert-delay-alu", OPTIONAL, ON_ALLOCATED, .on_mir = insert_delays},

    {.name = NULL},
};
