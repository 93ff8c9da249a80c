#include "arguments.h"

#include "llc_flags.h"
#include "messages.h"
#include "nearest.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef enum {
    FLAG_OUTPUT,
    FLAG_LINK,
    FLAG_FILETYPE,
    FLAG_LANGUAGE,
    FLAG_TRIPLE,
    FLAG_ARCH,
    FLAG_CPU,
    FLAG_FEATURES,
    FLAG_LEVEL,
    FLAG_CONTRACT,
    FLAG_CODE_OBJECT_VERSION,
    FLAG_PRELOAD_COUNT,
    FLAG_THREADS,
    FLAG_REPORT,
    FLAG_REPORT_FILE,
    FLAG_DISABLE_PASS,
    FLAG_BISECT_LIMIT,
    FLAG_VERIFY,
    FLAG_PRINT_AFTER_ALL,
    FLAG_TIME_PASSES,
    FLAG_TIME_COMPILATIONS,
    FLAG_RUN_PASS,
    FLAG_START_BEFORE,
    FLAG_START_AFTER,
    FLAG_STOP_BEFORE,
    FLAG_STOP_AFTER,
    FLAG_DISASSEMBLE,
    FLAG_HELP,
    FLAG_VERSION,
    FLAG_COUNT
} Flag;

static const struct {
    const char *name;
    const char *value; // NULL for a switch. Bars separate the choices, if they are fixed.
    const char *help;
} flags[FLAG_COUNT] = {
    [FLAG_OUTPUT] = {"o", "FILE", "where the output goes; - is standard output"},
    [FLAG_LINK] = {"link", "FILE", "take what is needed from this device library"},
    // The choices of this flag and of -x and -fp-contract are in the order of their enumerations.
    [FLAG_FILETYPE] = {"filetype", "hsaco|obj|asm|null", "what to write (default: asm)"},
    [FLAG_LANGUAGE] = {"x", "ir|mir", "what the input is (default: by its suffix)"},
    [FLAG_TRIPLE] = {"mtriple", "TRIPLE", "amdgcn-amd-amdhsa, or amdgcn for no system"},
    [FLAG_ARCH] = {"march", "amdgcn", "no system, unless a triple names one"},
    [FLAG_CPU] = {"mcpu", "CHIP", "for example gfx1100; help lists them"},
    [FLAG_FEATURES] = {"mattr", "+A,-B", "turn features on or off"},
    [FLAG_LEVEL] = {"O", "0|1|2|3", "optimisation level, also as -O2 (default: 2)"},
    [FLAG_CONTRACT] = {"fp-contract", "on|off|fast", "fuse where flagged, never, or always"},
    [FLAG_CODE_OBJECT_VERSION] = {"amdhsa-code-object-version", "4|5|6",
                                  "for a module that names none (default: 6)"},
    [FLAG_PRELOAD_COUNT] = {"amdgpu-kernarg-preload-count", "N", "preload the first N arguments"},
    [FLAG_THREADS] = {"j", "N", "compile the functions on N threads, also as -j4"},
    [FLAG_REPORT] = {"report", "text|json|html", "show what each kernel needs (default: text)"},
    [FLAG_REPORT_FILE] = {"report-file", "FILE", "where that goes (default: standard output)"},
    [FLAG_DISABLE_PASS] = {"disable-pass", "PASSES", "leave these optional passes out"},
    [FLAG_BISECT_LIMIT] = {"opt-bisect-limit", "N", "skip optional passes after the Nth; -1: none"},
    [FLAG_VERIFY] = {"verify-machineinstrs", NULL, "verify the code after every pass"},
    [FLAG_PRINT_AFTER_ALL] = {"print-after-all", NULL, "print the code after every pass"},
    [FLAG_TIME_PASSES] = {"time-passes", NULL, "report the time of each pass"},
    [FLAG_TIME_COMPILATIONS] = {"time-compilations", "N", "do the whole job N times"},
    [FLAG_RUN_PASS] = {"run-pass", "PASSES", "run only these, or none, and print the code"},
    [FLAG_START_BEFORE] = {"start-before", "PASS", "start the pipeline with this pass"},
    [FLAG_START_AFTER] = {"start-after", "PASS", "start the pipeline after this pass"},
    [FLAG_STOP_BEFORE] = {"stop-before", "PASS", "stop before this pass, and print the code"},
    [FLAG_STOP_AFTER] = {"stop-after", "PASS", "stop after this pass, and print the code"},
    [FLAG_DISASSEMBLE] = {"disassemble", NULL, "show the instructions of a code object"},
    [FLAG_HELP] = {"help", NULL, "show this text"},
    [FLAG_VERSION] = {"version", NULL, "show the version"},
};

// The manual page and bash's completion are made from this text.
void print_help(void) {
    enum {
        HELP_COLUMN = 37
    };
    puts("usage: wavelc [options] [input...]\n\n"
         "Compiles LLVM IR for AMD GPUs. The input is standard input if it is - or not given.\n"
         "Several inputs, as text or bitcode, are linked.\n"
         "Options take one dash or two, and their value after '=' or a space.\n");
    for (Flag flag = 0; flag < FLAG_COUNT; flag++) {
        const char *value = flags[flag].value;
        int width = printf("  -%s", flags[flag].name);
        if (value)
            width += printf(flag == FLAG_REPORT ? "[=%s]" : "=%s", value);
        printf("%*s%s\n", HELP_COLUMN - width, "", flags[flag].help);
    }
    puts("\nMore of llc's options are taken; the manual's page on the command line lists them.");
}

// The position of the value among the choices.
static unsigned find_choice(const char *name, const char *choices, const char *value) {
    const char *choice = choices;
    for (unsigned position = 0; *choice; position++) {
        size_t length = strcspn(choice, "|");
        if (strlen(value) == length && strncmp(value, choice, length) == 0)
            return position;
        choice += length + (choice[length] == '|');
    }
    exit_with_error("-%s takes %s, not '%s'", name, choices, value);
}

static unsigned parse_choice(Flag flag, const char *value) {
    return find_choice(flags[flag].name, flags[flag].value, value);
}

static bool parse_switch(const char *name, const char *value) {
    if (strcmp(value, "1") == 0 || strcasecmp(value, "true") == 0)
        return true;
    if (strcmp(value, "0") == 0 || strcasecmp(value, "false") == 0)
        return false;
    exit_with_error("-%s takes 0, 1, false or true, not '%s'", name, value);
}

static int parse_number(Flag flag, const char *value, int least) {
    char *end;
    long number = strtol(value, &end, 10);
    if (end == value || *end || number < least || number > INT_MAX)
        exit_with_error("-%s takes a number from %d up, not '%s'", flags[flag].name, least, value);
    return (int)number;
}

// A list may be given in several flags.
static void extend_list(const char **list, const char *separator, const char *items) {
    char *longer;
    if (asprintf(&longer, "%s%s%s", *list ? *list : "", *list ? separator : "", items) < 0)
        exit_with_error("out of memory");
    free((char *)*list);
    *list = longer;
}

static bool has_program(const Arguments *arguments) {
    return arguments->inputs[0].path;
}

// The first place is kept for the first input that is no library.
static void add_input(Arguments *arguments, const char *path, wavelc_input_kind kind) {
    bool is_first = kind == WAVELC_INPUT_PROGRAM && !has_program(arguments);
    arguments->inputs[is_first ? 0 : arguments->input_count++] = (InputFile){path, kind};
}

static void apply_switch(Arguments *arguments, Flag flag, bool on) {
    wavelc_options *options = &arguments->options;
    switch (flag) {
    case FLAG_VERIFY: options->verify_each_pass = on; break;
    case FLAG_PRINT_AFTER_ALL: options->print_after_each_pass = on; break;
    case FLAG_TIME_PASSES: options->time_passes = on; break;
    case FLAG_DISASSEMBLE: arguments->action = on ? ACTION_DISASSEMBLE : ACTION_COMPILE; break;
    case FLAG_HELP: arguments->action = ACTION_HELP; break;
    default: arguments->action = ACTION_VERSION; break;
    }
}

static void apply_value(Arguments *arguments, Flag flag, const char *value) {
    enum {
        FIRST_CODE_OBJECT_VERSION = 4
    };
    wavelc_options *options = &arguments->options;
    switch (flag) {
    case FLAG_OUTPUT: arguments->output = value; break;
    case FLAG_LINK: add_input(arguments, value, WAVELC_INPUT_LIBRARY); break;
    case FLAG_FILETYPE: options->output = parse_choice(flag, value); break;
    case FLAG_LANGUAGE: options->language = parse_choice(flag, value); break;
    case FLAG_TRIPLE: options->triple = value; break;
    case FLAG_ARCH:
        parse_choice(flag, value);
        options->default_triple = value;
        break;
    case FLAG_CPU:
        options->cpu = value;
        if (strcmp(value, "help") == 0)
            arguments->action = ACTION_LIST_CHIPS;
        break;
    case FLAG_FEATURES: extend_list(&options->features, ",", value); break;
    case FLAG_LEVEL: options->optimisation = WAVELC_OPTIMISE_0 + parse_choice(flag, value); break;
    case FLAG_CONTRACT: options->contraction = parse_choice(flag, value); break;
    case FLAG_CODE_OBJECT_VERSION:
        options->code_object_version = FIRST_CODE_OBJECT_VERSION + parse_choice(flag, value);
        break;
    case FLAG_PRELOAD_COUNT:
        options->preloaded_arguments = (unsigned)parse_number(flag, value, 0);
        break;
    case FLAG_THREADS: options->threads = (unsigned)parse_number(flag, value, 1); break;
    case FLAG_REPORT: arguments->report = REPORT_TEXT + parse_choice(flag, value); break;
    case FLAG_REPORT_FILE: arguments->report_path = value; break;
    case FLAG_DISABLE_PASS: extend_list(&options->disabled_passes, ",", value); break;
    case FLAG_TIME_COMPILATIONS: arguments->rounds = (unsigned)parse_number(flag, value, 1); break;
    case FLAG_BISECT_LIMIT:
        options->bisect = true;
        options->bisect_limit = parse_number(flag, value, -1);
        break;
    case FLAG_RUN_PASS: extend_list(&options->run_passes, ",", value); break;
    case FLAG_START_BEFORE: options->start_before = value; break;
    case FLAG_START_AFTER: options->start_after = value; break;
    case FLAG_STOP_BEFORE: options->stop_before = value; break;
    case FLAG_STOP_AFTER: options->stop_after = value; break;
    default: apply_switch(arguments, flag, parse_switch(flags[flag].name, value)); break;
    }
}

static void apply_llc_flag(wavelc_options *options, const LlcFlag *flag, const char *value) {
    bool is_on = !flag->value && parse_switch(flag->name, value);
    if (!flag->value)
        value = is_on ? "true" : "false";
    if (flag->effect == LLC_IGNORED) {
        if (!flag->target || strcmp(value, flag->target) != 0)
            (void)fprintf(stderr, "wavelc: warning: -%s has no effect\n", flag->name);
    } else if (flag->effect == LLC_SETS_ATTRIBUTE) {
        if (flag->value)
            find_choice(flag->name, flag->value, value);
        extend_list(&options->default_attributes, ";", flag->target);
        extend_list(&options->default_attributes, "=", value);
    } else if (is_on == (flag->effect == LLC_DISABLES_PASS)) {
        extend_list(&options->disabled_passes, ",", flag->target);
    }
}

static bool is_named(const char *typed, size_t length, const char *name) {
    return strlen(name) == length && strncmp(typed, name, length) == 0;
}

static _Noreturn void refuse_flag(const char *word, const char *name, size_t length) {
    Nearest nearest = {.typed = name, .typed_length = length};
    for (Flag flag = 0; flag < FLAG_COUNT; flag++)
        offer_name(&nearest, flags[flag].name);
    for (const LlcFlag *flag = llc_flags; flag->name; flag++)
        offer_name(&nearest, flag->name);
    if (nearest.name)
        exit_with_error("unknown option '%s'; the nearest is '-%s'", word, nearest.name);
    exit_with_error("unknown option '%s'; --help lists the known ones", word);
}

// `value` gets what the word itself gives as the flag's value, or NULL. For one of `llc_flags` the
// result is FLAG_COUNT, and `other` gets it.
static Flag find_flag(const char *word, const char **value, const LlcFlag **other) {
    const char *name = word + (word[1] == '-' ? 2 : 1);
    if (name[0] == 'O' && name[1] && name[1] != '=') {
        *value = name + 1;
        return FLAG_LEVEL;
    }
    if (name[0] == 'j' && isdigit((unsigned char)name[1])) {
        *value = name + 1;
        return FLAG_THREADS;
    }
    if (strcmp(name, "report") == 0) {
        *value = "text";
        return FLAG_REPORT;
    }
    size_t length = strcspn(name, "=");
    *value = name[length] ? name + length + 1 : NULL;
    if (strcmp(name, "h") == 0)
        return FLAG_HELP;
    for (Flag flag = 0; flag < FLAG_COUNT; flag++)
        if (is_named(name, length, flags[flag].name))
            return flag;
    for (*other = llc_flags; (*other)->name; ++*other)
        if (is_named(name, length, (*other)->name))
            return FLAG_COUNT;
    refuse_flag(word, name, length);
}

// Takes the flag at `words[*index]`, and the next word if that is its value.
static Flag take_flag(Arguments *arguments, char **words, int *index) {
    const char *word = words[*index];
    const char *value;
    const LlcFlag *other = NULL;
    Flag flag = find_flag(word, &value, &other);
    if (!value && (other ? other->value : flags[flag].value)) {
        value = words[++*index];
        if (!value)
            exit_with_error("%s needs a value", word);
    }
    if (other)
        apply_llc_flag(&arguments->options, other, value ? value : "1");
    else
        apply_value(arguments, flag, value ? value : "1");
    return flag;
}

static bool has_suffix(const char *path, const char *suffix) {
    const char *dot = strrchr(path, '.');
    return dot && strcmp(dot, suffix) == 0;
}

// As llc does: beside the input, with the suffix of the file type.
static const char *default_output(const Arguments *arguments) {
    static const char *const suffixes[] = {
        [WAVELC_OUTPUT_CODE_OBJECT] = ".hsaco",
        [WAVELC_OUTPUT_OBJECT] = ".o",
        [WAVELC_OUTPUT_ASSEMBLY] = ".s",
    };
    const char *input = arguments->inputs[0].path;
    wavelc_output type = arguments->options.output;
    if (strcmp(input, "-") == 0 || type == WAVELC_OUTPUT_NONE ||
        arguments->action == ACTION_DISASSEMBLE)
        return "-";
    bool drops_suffix =
        has_suffix(input, ".ll") || has_suffix(input, ".bc") || has_suffix(input, ".mir");
    size_t stem = drops_suffix ? (size_t)(strrchr(input, '.') - input) : strlen(input);
    char *name;
    if (asprintf(&name, "%.*s%s", (int)stem, input, suffixes[type]) < 0)
        exit_with_error("out of memory");
    return name;
}

static void settle_report(Arguments *arguments) {
    if (arguments->report_path && !arguments->report)
        arguments->report = REPORT_TEXT;
    arguments->options.list_kernels = arguments->report == REPORT_HTML;
    bool stream_is_taken =
        strcmp(arguments->output, "-") == 0 && arguments->options.output != WAVELC_OUTPUT_NONE;
    if (!arguments->report_path && !stream_is_taken)
        arguments->report_path = "-";
}

void parse_arguments(int count, char **words, Arguments *arguments) {
    *arguments = (Arguments){
        .inputs = calloc((size_t)count + 1, sizeof(InputFile)),
        .input_count = 1,
        .rounds = 1,
        .options = {.size = sizeof(wavelc_options), .output = WAVELC_OUTPUT_ASSEMBLY},
    };
    if (!arguments->inputs)
        exit_with_error("out of memory");
    bool flags_ended = false;
    bool language_given = false;
    for (int i = 1; i < count; i++) {
        const char *word = words[i];
        if (flags_ended || word[0] != '-' || word[1] == '\0') {
            add_input(arguments, word, WAVELC_INPUT_PROGRAM);
        } else if (strcmp(word, "--") == 0) {
            flags_ended = true;
        } else {
            language_given |= take_flag(arguments, words, &i) == FLAG_LANGUAGE;
        }
    }
    if (!has_program(arguments))
        add_input(arguments, "-", WAVELC_INPUT_PROGRAM);
    if (arguments->action == ACTION_DISASSEMBLE && arguments->input_count > 1)
        exit_with_error("-disassemble takes one input");
    if (arguments->action == ACTION_DISASSEMBLE && (arguments->report || arguments->report_path))
        exit_with_error("a report needs the IR, so -disassemble has none");
    if (!language_given && has_suffix(arguments->inputs[0].path, ".mir"))
        arguments->options.language = WAVELC_LANGUAGE_MIR;
    if (!arguments->output)
        arguments->output = default_output(arguments);
    settle_report(arguments);
}
