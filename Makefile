BUILD ?= build
CFLAGS ?= -O1 -g
PROJECT_CFLAGS = -std=c11 -Wall -Wextra -Werror -Isrc -Iinclude -MMD -MP

LIBRARY_OBJECTS = $(patsubst %.c,$(BUILD)/%.o,$(wildcard src/*/*.c src/*/*/*.c))

.PHONY: all
all: $(LIBRARY_OBJECTS)

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(PROJECT_CFLAGS) $(CFLAGS) -c $< -o $@

-include $(LIBRARY_OBJECTS:.o=.d)
