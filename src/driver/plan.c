#include "driver/plan.h"

// The next row with this name, or the row that ends the table.
static const Pass *search_from(const Pass *pass, String name) {
    while (pass->name && !string_is(name, pass->name))
        pass++;
    return pass;
}

static const Pass *find_pass(Arena *arena, String name) {
    const Pass *found = search_from(pipeline, name);
    if (found->name)
        return found;
    Buffer known = {.arena = arena};
    for (const Pass *pass = pipeline; pass->name; pass++)
        if (search_from(pipeline, string_from(pass->name)) == pass)
            buffer_printf(&known, " %s", pass->name);
    fail_at(arena->failure, NO_POSITION, "unknown pass '%.*s'; the passes are:%s",
            STRING_ARGS(name), buffer_c_string(&known));
}

// Finds "name" or "name,N", where N counts the earlier rows of that name.
static const Pass *find_instance(Arena *arena, const char *text) {
    String instance = string_from(text);
    String name = string_take_item(&instance, ',');
    const Pass *pass = find_pass(arena, name);
    if (instance.length == 0)
        return pass;
    if (instance.length > 1 || instance.bytes[0] < '0' || instance.bytes[0] > '9')
        fail_at(arena->failure, NO_POSITION, "'%s' needs a digit after the comma", text);
    for (int earlier = instance.bytes[0] - '0'; earlier > 0; earlier--) {
        pass = search_from(pass + 1, name);
        if (!pass->name)
            fail_at(arena->failure, NO_POSITION, "'%s': the pass does not run that often", text);
    }
    return pass;
}

// The row that follows a cut before or after a pass, or `otherwise` if neither is given.
static const Pass *find_cut(Arena *arena, const char *before, const char *after,
                            const Pass *otherwise) {
    if (before && after)
        fail_at(arena->failure, NO_POSITION,
                "the pipeline cannot be cut both before '%s' and after '%s'", before, after);
    if (before)
        return find_instance(arena, before);
    return after ? find_instance(arena, after) + 1 : otherwise;
}

static Plan plan_named_passes(Arena *arena, const wavelc_options *options) {
    if (options->start_before || options->start_after || options->stop_before ||
        options->stop_after)
        fail_at(arena->failure, NO_POSITION,
                "a list of passes to run cannot be combined with a start or a stop");
    Plan plan = {.hand_picked = true};
    for (String list = string_from(options->run_passes); list.length;) {
        String name = string_take_item(&list, ',');
        if (!string_is(name, "none"))
            vec_push(arena, &plan.passes, find_pass(arena, name));
    }
    return plan;
}

static void drop_disabled_passes(Arena *arena, Plan *plan, const char *names) {
    for (String list = string_from(names); list.length;) {
        String name = string_take_item(&list, ',');
        if (find_pass(arena, name)->necessity == REQUIRED)
            fail_at(arena->failure, NO_POSITION, "the pass '%.*s' cannot be disabled",
                    STRING_ARGS(name));
        uint32_t kept = 0;
        VEC_FOR_EACH (pass, &plan->passes)
            if ((*pass)->necessity == REQUIRED || !string_is(name, (*pass)->name))
                plan->passes.items[kept++] = *pass;
        plan->passes.count = kept;
    }
}

static Plan plan_range(Arena *arena, const wavelc_options *options) {
    const Pass *start = find_cut(arena, options->start_before, options->start_after, pipeline);
    const Pass *stop = find_cut(arena, options->stop_before, options->stop_after, NULL);
    if (stop && stop < start)
        fail_at(arena->failure, NO_POSITION, "the pipeline would stop before it starts");
    Plan plan = {.emits_code = !stop};
    for (const Pass *pass = start; pass->name && pass != stop; pass++)
        vec_push(arena, &plan.passes, pass);
    if (options->disabled_passes)
        drop_disabled_passes(arena, &plan, options->disabled_passes);
    return plan;
}

static bool plans_selection(const Plan *plan) {
    VEC_FOR_EACH (pass, &plan->passes)
        if ((*pass)->select)
            return true;
    return false;
}

// Selection relies on what the required IR passes leave, and no input file is trusted to be in that
// state. So those that the plan passes over are put back.
static void restore_required_ir_passes(Arena *arena, Plan *plan) {
    Plan given = *plan;
    plan->passes.items = NULL;
    plan->passes.count = plan->passes.capacity = 0;
    const Pass *next_row = pipeline;
    VEC_FOR_EACH (pass, &given.passes) {
        for (; next_row <= *pass; next_row++)
            if (next_row < *pass && next_row->on_ir && next_row->necessity == REQUIRED)
                vec_push(arena, &plan->passes, next_row);
        vec_push(arena, &plan->passes, *pass);
    }
}

Plan plan_passes(Arena *arena, const wavelc_options *options) {
    Plan plan =
        options->run_passes ? plan_named_passes(arena, options) : plan_range(arena, options);
    if (options->language == WAVELC_LANGUAGE_IR && plans_selection(&plan))
        restore_required_ir_passes(arena, &plan);
    return plan;
}

const Pass *row_for_form(const Pass *pass, MirForm form) {
    for (const Pass *row = pass; row->name; row = search_from(row + 1, string_from(pass->name)))
        if ((row->forms >> form) & 1)
            return row;
    return pass;
}
