# make install [PREFIX=/usr/local] [DESTDIR=]

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
INCLUDEDIR ?= $(PREFIX)/include
LIBDIR ?= $(PREFIX)/lib
DATADIR ?= $(PREFIX)/share
VERSION = $(shell sed -n 's/^.define WAVELC_VERSION "\(.*\)"/\1/p' include/wavelc.h)

FILL_IN = sed -e 's|@VERSION@|$(VERSION)|g' -e 's|@PREFIX@|$(PREFIX)|g' \
    -e 's|@LIBDIR@|$(LIBDIR)|g' -e 's|@INCLUDEDIR@|$(INCLUDEDIR)|g'
install_filled = $(FILL_IN) packaging/$1.in | install -D -m 644 /dev/stdin "$(DESTDIR)$2/$1"

# The options come from the program's own help, so that the two cannot disagree.
HELP_TO_ROFF = sed -n -E 's/-/\\-/g; s/^  (\\-\S+( [A-Z,:]+)?) +(.*)/.TP\n.B \1\n\3/p'
$(BUILD)/%.1: packaging/%.1.in $(BUILD)/%
	$(BUILD)/$* --help | $(HELP_TO_ROFF) | $(FILL_IN) -e '/^.SH OPTIONS/r /dev/stdin' $< > $@

.PHONY: install
install: all $(BUILD)/wavelc.1 $(BUILD)/wavelc-run.1
	install -D -t "$(DESTDIR)$(BINDIR)" $(BUILD)/wavelc $(BUILD)/wavelc-run
	install -D -m 644 -t "$(DESTDIR)$(INCLUDEDIR)" include/wavelc.h
	install -D -m 644 -t "$(DESTDIR)$(LIBDIR)" $(BUILD)/libwavelc.a
	install $(BUILD)/libwavelc.so "$(DESTDIR)$(LIBDIR)/libwavelc.so.$(VERSION)"
	ln -sf libwavelc.so.$(VERSION) "$(DESTDIR)$(LIBDIR)/$(SONAME)"
	ln -sf $(SONAME) "$(DESTDIR)$(LIBDIR)/libwavelc.so"
	$(call install_filled,wavelc.pc,$(LIBDIR)/pkgconfig)
	$(call install_filled,wavelc-config.cmake,$(LIBDIR)/cmake/wavelc)
	$(call install_filled,wavelc-config-version.cmake,$(LIBDIR)/cmake/wavelc)
	install -D -m 644 -t "$(DESTDIR)$(DATADIR)/man/man1" $(BUILD)/wavelc.1 $(BUILD)/wavelc-run.1
	install -D -m 644 -t "$(DESTDIR)$(DATADIR)/doc/wavelc" README.md LICENSE
	install -D -m 644 -t "$(DESTDIR)$(DATADIR)/doc/wavelc/docs" $(wildcard docs/*.*)
	install -D -m 644 packaging/completion.bash "$(DESTDIR)$(DATADIR)/bash-completion/completions/wavelc"
	ln -sf wavelc "$(DESTDIR)$(DATADIR)/bash-completion/completions/wavelc-run"
