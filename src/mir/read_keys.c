// The keys of a function's document. This is only as much of YAML as MIR files use: keys at one
// indentation, whose values are scalars, or lists and maps that are searched for the keys needed.
#include "mir/reader.h"
#include "mir/words.h"

static const char *find_key(String yaml, const char *key) {
    size_t length = strlen(key);
    bool line_is_blank = true;
    bool in_comment = false; // A whole line of it may be a FileCheck line that looks like a key.
    for (size_t i = 0; i + length < yaml.length; i++) {
        char next = yaml.bytes[i];
        in_comment = next != '\n' && (in_comment || (line_is_blank && next == '#'));
        line_is_blank = next == '\n' || (line_is_blank && next == ' ');
        if (in_comment || yaml.bytes[i + length] != ':' || memcmp(yaml.bytes + i, key, length) != 0)
            continue;
        if (i == 0 || !(is_word_character(yaml.bytes[i - 1]) || yaml.bytes[i - 1] == '-'))
            return yaml.bytes + i;
    }
    return NULL;
}

static String value_after(const char *next, const char *end) {
    while (next < end && (*next == ' ' || *next == '\t'))
        next++;
    char quote = next < end && (*next == '\'' || *next == '"') ? *next++ : (char)'\0';
    const char *start = next;
    for (; next < end && *next != '\n'; next++) {
        bool is_doubled = quote == '\'' && *next == quote && next + 1 < end && next[1] == quote;
        if (is_doubled)
            next++;
        else if (quote ? *next == quote : *next == ',' || *next == '}' || *next == '#')
            break;
    }
    return quote ? text_between(start, next) : without_blanks(text_between(start, next));
}

String find_yaml_value(String yaml, const char *key) {
    const char *found = find_key(yaml, key);
    return found ? value_after(found + strlen(key) + 1, yaml.bytes + yaml.length) : (String){0};
}

// From the key to the brace that closes its map, which holds no other. Empty if there is none.
static String find_yaml_map(String yaml, const char *key) {
    const char *start = find_key(yaml, key);
    if (!start)
        return (String){0};
    const char *end = yaml.bytes + yaml.length;
    const char *brace = memchr(start, '}', (size_t)(end - start));
    return text_between(start, brace ? brace : end);
}

// The items of MIR's lists start with their "id".
static String take_item(String *list) {
    const char *end = list->bytes + list->length;
    const char *start = find_key(*list, "id");
    if (!start)
        return (String){0};
    const char *next = find_key(text_between(start + strlen("id"), end), "id");
    *list = text_between(next ? next : end, end);
    return text_between(start, list->bytes);
}

static int64_t number_or(const Reader *reader, String yaml, const char *key, int64_t otherwise) {
    String value = find_yaml_value(yaml, key);
    if (!value.bytes)
        return otherwise;
    Scanner scanner = scanner_over(&reader->scanner, value);
    return scan_integer(&scanner);
}

static uint32_t size_or(const Reader *reader, String yaml, const char *key, uint32_t otherwise) {
    int64_t value = number_or(reader, yaml, key, otherwise);
    if (value < 0 || value > INT32_MAX)
        SCAN_FAIL(&reader->scanner, find_key(yaml, key), "'%s' is out of range", key);
    return (uint32_t)value;
}

// Drops comments, which FileCheck would take for output, and renumbers temporaries.
static String copy_entry(Reader *reader, String entry, uint32_t indentation) {
    Buffer copy = {.arena = reader->arena};
    for (Scanner lines = scanner_over(&reader->scanner, entry); lines.next < lines.end;) {
        String line = scan_next_line(&lines);
        if (without_blanks(line).length == 0 || without_blanks(line).bytes[0] == '#')
            continue;
        Scanner scanner = scanner_over(&lines, line);
        for (scanner.next += MIN(indentation, line.length); scanner.next < scanner.end;) {
            char next = *scanner.next++;
            if (next == '#' && scanner.next[-2] == ' ')
                break;
            buffer_char(&copy, next);
            if (next == '%' && is_digit(scan_peek(&scanner)))
                buffer_printf(&copy, "%u", read_temp_name(reader, &scanner) - 1);
        }
        buffer_char(&copy, '\n');
    }
    return (String){copy.items, copy.count};
}

static void read_registers(Reader *reader, String list) {
    for (String item; (item = take_item(&list)).length;) {
        Scanner id = scanner_over(&reader->scanner, find_yaml_value(item, "id"));
        TempId temp = read_temp_name(reader, &id);
        String register_class = find_yaml_value(item, "class");
        if (!register_class.length)
            SCAN_FAIL(&id, item.bytes, "the register has no 'class'");
        set_temp_class(reader, temp, register_class);
        reader->notes->temps.items[temp].preferred_register =
            find_yaml_value(item, "preferred-register");
        String name = find_yaml_value(item, "name");
        if (name.length) {
            reader->notes->temps.items[temp].name = name;
            *string_map_slot(reader->arena, &reader->named_temps, name) = temp;
        }
        String flags = find_yaml_value(item, "flags");
        if (flags.length && memchr(flags.bytes, 'W', flags.length)) // WWM_REG is the only flag.
            reader->function->temps.items[temp].flags |= TEMP_WHOLE_WAVE;
    }
}

static void read_stack(Reader *reader, String list) {
    MirFunction *function = reader->function;
    for (String item; (item = take_item(&list)).length;) {
        uint32_t *index =
            int_map_slot(function->scratch, &reader->stack_slots, size_or(reader, item, "id", 0));
        if (*index)
            SCAN_FAIL(&reader->scanner, item.bytes, "the stack object is defined twice");
        *index = function->stack_slots.count + 1;
        StackSlot slot = {size_or(reader, item, "size", 0), size_or(reader, item, "alignment", 1),
                          (uint32_t)number_or(reader, item, "offset", 0),
                          size_or(reader, item, "role", STACK_LOCAL)};
        if (slot.role > STACK_OUTGOING)
            SCAN_FAIL(&reader->scanner, item.bytes, "'role' is out of range");
        slot.alignment = MAX(slot.alignment, 1U);
        if (!is_power_of_two(slot.alignment))
            SCAN_FAIL(&reader->scanner, item.bytes, "the alignment is not a power of two");
        vec_push(reader->arena, &function->stack_slots, slot);

        String name = find_yaml_value(item, "name");
        Buffer suffix = {.arena = reader->arena};
        Scanner word = name.length ? scanner_over(&reader->scanner, name) : (Scanner){0};
        if (name.length && scan_word(&word, ".-$").length == name.length)
            buffer_printf(&suffix, ".%.*s", STRING_ARGS(name));
        vec_push(reader->arena, &reader->notes->stack_names, (String){suffix.items, suffix.count});
    }
}

// A register in quotes, as in "{ reg: '$vgpr0' }". Placeholders such as $sp_reg give no operand.
static Operand register_in(const Reader *reader, String value) {
    Scanner scanner = scanner_over(&reader->scanner, value);
    if (!scan_take(&scanner, "$") || !(scan_take(&scanner, "sgpr") || scan_take(&scanner, "vgpr") ||
                                       scan_take(&scanner, "ttmp")))
        return operand_none();
    scanner.next = value.bytes;
    return read_physical_register(&scanner);
}

// An input that is not enabled may have register 0.
static bool can_arrive_in(KernelInput input, unsigned reg) {
    if (input >= INPUT_WORKITEM_ID_X)
        return reg == 0 || (reg >= REG_VGPR0 && reg < REG_AGPR0);
    if (input >= INPUT_WORKGROUP_ID_X && input <= INPUT_WORKGROUP_ID_Z && reg >= REG_TTMP0)
        return reg < REG_M0;
    bool is_tuple = input < INPUT_PRIVATE_SEGMENT_SIZE;
    return reg < REG_VCC && (!is_tuple || reg % 2 == 0);
}

// Later passes count registers by these numbers and write code with them.
static void check_inputs(const Reader *reader, const char *place) {
    const KernelInputs *inputs = &reader->function->inputs;
    for (KernelInput input = 0; input < INPUT_COUNT; input++)
        if (!can_arrive_in(input, inputs->registers[input]))
            SCAN_FAIL(&reader->scanner, place, "an input is in a register that cannot hold it");
    if (inputs->user_sgpr_count > REG_VCC || inputs->preloaded_dwords > inputs->user_sgpr_count)
        SCAN_FAIL(&reader->scanner, place, "the count of user or preloaded SGPRs is out of range");
}

static void read_kernel_inputs(Reader *reader, String info) {
    static const char *const keys[INPUT_COUNT] = {
        "privateSegmentBuffer", "dispatchPtr",   "queuePtr",
        "kernargSegmentPtr",    "dispatchID",    "flatScratchInit",
        "privateSegmentSize",   "workGroupIDX",  "workGroupIDY",
        "workGroupIDZ",         "workGroupInfo", "privateSegmentWaveByteOffset",
        "workItemIDX",          "workItemIDY",   "workItemIDZ",
    };
    KernelInputs *inputs = &reader->function->inputs;
    bool has_system_sgpr = false;
    for (unsigned input = 0; input < INPUT_COUNT; input++) {
        String value = find_yaml_value(find_yaml_map(info, keys[input]), "reg");
        Operand reg = value.length ? register_in(reader, value) : operand_none();
        if (!operand_is_register(reg))
            continue;
        inputs->enabled |= 1U << input;
        inputs->registers[input] = reg.reg;
        if (reg.reg >= REG_VCC || has_system_sgpr)
            continue;
        has_system_sgpr = input >= INPUT_WORKGROUP_ID_X;
        inputs->user_sgpr_count = (uint8_t)(reg.reg + (has_system_sgpr ? 0 : reg.dwords));
    }
}

static void read_function_info(Reader *reader, String info) {
    MirFunction *function = reader->function;
    for (uint32_t i = 0; i < info.length; i++)
        if (info.bytes[i] == '$')
            vec_push(reader->arena, &reader->notes->reserved,
                     register_in(reader, (String){info.bytes + i, info.length - i}));
    function->is_kernel |= string_is(find_yaml_value(info, "isEntryFunction"), "true");
    if (function->foreign) {
        function->resources.lds_bytes = size_or(reader, info, "ldsSize", 0);
        read_kernel_inputs(reader, info);
        check_inputs(reader, info.bytes);
    }
}

static void read_parameter_access(Reader *reader, Scanner *line) {
    uint32_t count = reader->function->global->signature.parameter_count;
    uint32_t *access = NEW_ARRAY(reader->arena, uint32_t, count);
    for (uint32_t i = 0; i < count; i++) {
        scan_expect(line, i ? "," : "=");
        access[i] = scan_index(line, UINT32_MAX, "an access");
    }
    reader->function->parameter_access = access;
}

static void read_properties(Reader *reader, Scanner line) {
    reader->function->foreign = false;
    const char *start = line.next;
    while (!scan_at_line_end(&line)) {
        String name = scan_word(&line, "");
        if (string_is(name, ACCESS_PROPERTY)) {
            read_parameter_access(reader, &line);
            continue;
        }
        const Property *property = function_properties;
        while (property->name && !string_is(name, property->name))
            property++;
        if (!property->name)
            SCAN_FAIL(&line, name.bytes, "unknown property '%.*s'", STRING_ARGS(name));
        scan_expect(&line, "=");
        uint64_t value = (uint64_t)scan_integer(&line);
        if (value > low_bits(property->is_boolean ? 1 : 8U * property->size))
            SCAN_FAIL(&line, name.bytes, "'%s' is out of range", property->name);
        memcpy((char *)reader->function + property->offset, &value, property->size);
        if ((unsigned)reader->function->form > FORM_FINAL)
            SCAN_FAIL(&line, name.bytes, "'form' is out of range");
    }
    check_inputs(reader, start);
}

typedef struct {
    String key;
    String text; // From the start of the key's line.
    uint32_t indentation;
} Entry;

typedef VEC(Entry) Entries;

// A line belongs to the entry before it if it is indented further, or is an item of a list.
static Entries split_entries(Reader *reader, String document) {
    Entries entries = {0};
    bool ended = false;
    for (Scanner lines = scanner_over(&reader->scanner, document); lines.next < lines.end;) {
        String text = scan_next_line(&lines);
        Scanner line = scanner_over(&lines, text);
        while (scan_peek(&line) == ' ')
            line.next++;
        uint32_t indentation = (uint32_t)(line.next - text.bytes);
        bool is_inside = entries.count &&
                         (indentation > entries.items[0].indentation || scan_peek(&line) == '-');
        if (is_inside || without_blanks(text).length == 0) {
            if (entries.count && !ended)
                vec_last(&entries).text = text_between(vec_last(&entries).text.bytes, lines.next);
        } else if (scan_peek(&line) == '#') {
            ended = entries.count && string_is(vec_last(&entries).key, "body");
            if (scan_take(&line, OWN_MIR_MARK))
                read_properties(reader, line);
        } else {
            String key = scan_word(&line, "-");
            if (key.length == 0 || key.bytes[0] == '-' || !scan_take(&line, ":"))
                SCAN_FAIL(&line, key.bytes, "expected a key of the function, such as 'body:'");
            vec_push(reader->function->scratch, &entries,
                     (Entry){key, text_between(text.bytes, lines.next), indentation});
            ended = false;
        }
    }
    return entries;
}

static String read_body_entry(const Reader *reader, Entry entry) {
    Scanner scanner = scanner_over(&reader->scanner, entry.text);
    scan_expect(&scanner, "body");
    scan_expect(&scanner, ":");
    if (!scan_take(&scanner, "''"))
        scan_expect(&scanner, "|");
    scan_next_line(&scanner);
    return text_between(scanner.next, scanner.end);
}

static void read_entry(Reader *reader, Entry entry) {
    FunctionNotes *notes = reader->notes;
    if (string_is(entry.key, "tracksRegLiveness")) {
        notes->tracks_liveness =
            string_is(find_yaml_value(entry.text, "tracksRegLiveness"), "true");
    } else if (string_is(entry.key, "isSSA")) {
        notes->denies_ssa = string_is(find_yaml_value(entry.text, "isSSA"), "false");
    } else if (string_is(entry.key, "stack")) {
        read_stack(reader, entry.text);
        notes->stack_entry = copy_entry(reader, entry.text, entry.indentation);
    } else if (!string_is(entry.key, "name") && !string_is(entry.key, "registers")) {
        if (string_is(entry.key, "machineFunctionInfo"))
            read_function_info(reader, entry.text);
        if (string_is(entry.key, "frameInfo"))
            reader->function->resources.scratch_bytes = size_or(reader, entry.text, "stackSize", 0);
        vec_push(reader->arena, &notes->entries, copy_entry(reader, entry.text, entry.indentation));
    }
}

String read_function_keys(Reader *reader, String document) {
    MirFunction *function = reader->function;
    function->foreign = true;
    function->is_kernel |= function->global->signature.convention == CONVENTION_GRAPHICS;
    Entries entries = split_entries(reader, document);
    // Temporaries are numbered as they are met, starting with this list wherever it stands.
    VEC_FOR_EACH (entry, &entries)
        if (string_is(entry->key, "registers"))
            read_registers(reader, entry->text);
    String body = {document.bytes, 0};
    VEC_FOR_EACH (entry, &entries) {
        if (string_is(entry->key, "body"))
            body = read_body_entry(reader, *entry);
        else
            read_entry(reader, *entry);
    }
    return body;
}
