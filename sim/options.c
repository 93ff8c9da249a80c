#include "options.h"

#include "wavelc.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    DEFAULT_MAX_STEPS = 100000000
};

static const struct option known[] = {
    {"dump", required_argument, NULL, 'd'},
    {"max-steps", required_argument, NULL, 'm'},
    {"print", required_argument, NULL, 'p'},
    {"stats", no_argument, NULL, 'S'},
    {"strict", no_argument, NULL, 's'},
    {"trace", no_argument, NULL, 't'},
    {"trace-wave", required_argument, NULL, 'w'},
    {"help", no_argument, NULL, 'h'},
    {"h", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, 'v'},
    {0},
};

// The manual page and bash's completion are made from this text.
static void print_help(void) {
    (void)printf(
        "usage: wavelc-run CODE.hsaco LAUNCH.json [options]\n"
        "\n"
        "Runs a kernel of an AMDHSA code object on a strict simulator. The exit status is 0\n"
        "if the run is clean and every buffer holds what the launch file expects, and 1 if not.\n"
        "\n"
        "  --dump DIR            write the final bytes of each buffer argument to DIR/argN.bin\n"
        "  --max-steps N         give up after N instructions, over all waves (default: %d)\n"
        "  --print N             print the final elements of argument N, a buffer; may be "
        "repeated\n"
        "  --stats               print the instructions executed, memory traffic and modelled "
        "cycles\n"
        "  --strict              refuse what would only get a warning\n"
        "  --trace               print each instruction before it runs\n"
        "  --trace-wave X,Y,Z:W  print those of wave W of that group, and what they write\n"
        "  --help                show this text\n"
        "  --version             show the version\n",
        DEFAULT_MAX_STEPS);
}

// Reads digits and then the character `after`, and moves `text` past both.
static bool take_number(const char **text, char after, uint64_t *number) {
    char *end = NULL;
    errno = 0;
    *number = strtoull(*text, &end, 10);
    bool is_number = isdigit((unsigned char)**text) && *end == after && errno == 0;
    *text = end + 1;
    return is_number;
}

static uint64_t parse_number(Failure *failure, const char *option, const char *text) {
    const char *rest = text;
    uint64_t number = 0;
    if (!take_number(&rest, '\0', &number))
        fail_at(failure, NO_POSITION, "%s needs a whole number, not '%s'", option, text);
    return number;
}

static WaveName parse_wave_name(Failure *failure, const char *text) {
    const char *rest = text;
    WaveName name = {0};
    if (!take_number(&rest, ',', &name.group[0]) || !take_number(&rest, ',', &name.group[1]) ||
        !take_number(&rest, ':', &name.group[2]) || !take_number(&rest, '\0', &name.index))
        fail_at(failure, NO_POSITION,
                "--trace-wave needs a group and a wave, as in 0,0,0:1, not '%s'", text);
    return name;
}

// The option's letter, or -1 after the last. getopt takes any unique start of a name, but then a
// new option could break a script, so only the whole name will do.
static int next_option(Failure *failure, int count, char **words) {
    int index = 0;
    int letter = getopt_long_only(count, words, ":", known, &index);
    if (letter == -1)
        return letter;
    const char *word = words[optind - (optarg == words[optind - 1] ? 2 : 1)];
    if (letter == ':')
        fail_at(failure, NO_POSITION, "%s needs a value", word);
    if (letter == '?' || strcspn(word + strspn(word, "-"), "=") != strlen(known[index].name))
        fail_at(failure, NO_POSITION, "unknown option '%s'; --help lists the known ones", word);
    return letter;
}

bool parse_options(Arena *arena, int count, char **words, Options *options) {
    Failure *failure = arena->failure;
    *options = (Options){.max_steps = DEFAULT_MAX_STEPS};
    for (int letter; (letter = next_option(failure, count, words)) != -1;) {
        switch (letter) {
        case 'd': options->dump_folder = optarg; break;
        case 'm': options->max_steps = parse_number(failure, "--max-steps", optarg); break;
        case 'p':
            vec_push(arena, &options->printed_buffers, parse_number(failure, "--print", optarg));
            break;
        case 's': options->is_strict = true; break;
        case 'S': options->prints_statistics = true; break;
        case 't': options->traces = true; break;
        case 'w':
            options->traces_one_wave = true;
            options->traced_wave = parse_wave_name(failure, optarg);
            break;
        case 'v': (void)puts("wavelc-run version " WAVELC_VERSION); return false;
        default: print_help(); return false;
        }
    }
    if (count - optind != 2)
        fail_at(failure, NO_POSITION, "expected a code object and a launch file; see --help");
    options->code_path = words[optind];
    options->launch_path = words[optind + 1];
    return true;
}
