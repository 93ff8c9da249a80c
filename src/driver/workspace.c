#include "driver/compilation.h"

static Arena *emptied(Workspace *workspace, Arena *arena) {
    arena->failure = &workspace->failure;
    arena_reset(arena);
    return arena;
}

Compilation *begin_compilation(Workspace *workspace) {
    workspace->failure.out_of_memory = false;
    workspace->function_arena.partner = &workspace->scratch;
    workspace->scratch.partner = &workspace->function_arena;
    workspace->compilation = (Compilation){
        .arena = emptied(workspace, &workspace->arena),
        .function_arena = emptied(workspace, &workspace->function_arena),
        .scratch = emptied(workspace, &workspace->scratch),
        .output = {.arena = &workspace->arena},
        .log = {.arena = &workspace->arena},
    };
    return &workspace->compilation;
}

void free_workspace(Workspace *workspace) {
    arena_destroy(&workspace->arena);
    arena_destroy(&workspace->function_arena);
    arena_destroy(&workspace->scratch);
}
