# make install, make uninstall   PREFIX= and DESTDIR= as usual
# make dist                      one portable archive, in $(BUILD)/dist
#   FATHOM_SOURCE=DIR            a checkout of Fathom, in place of Debian's source package

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
MANDIR ?= $(PREFIX)/share/man

.PHONY: install uninstall dist

install: all
	install -D -m 755 $(EXE) "$(DESTDIR)$(BINDIR)/glissade"
	$(if $(CLUSTER_EXE),install -m 755 $(CLUSTER_EXE) "$(DESTDIR)$(BINDIR)/glissade-cluster")
	install -D -m 644 packaging/glissade.6 "$(DESTDIR)$(MANDIR)/man6/glissade.6"

uninstall:
	rm -f "$(DESTDIR)$(BINDIR)/glissade" "$(DESTDIR)$(BINDIR)/glissade-cluster" \
		"$(DESTDIR)$(MANDIR)/man6/glissade.6"

VERSION := $(shell sed -n 's/.*define ENGINE_VERSION "\(.*\)"/\1/p' engine/engine.h)
DIST_BUILD := $(BUILD)/dist
DIST_NAME := glissade-$(VERSION)-linux-$(MACHINE)
DIST_FOLDER := $(DIST_BUILD)/$(DIST_NAME)

# The oldest PTX serves the cards between those listed, and the newest those yet to come.
DIST_PTX_ARCHS := $(firstword $(ALL_CUDA_ARCHS)) $(lastword $(ALL_CUDA_ARCHS))
DIST_GENCODE := $(foreach arch,$(ALL_CUDA_ARCHS),-gencode arch=compute_$(arch),code=sm_$(arch)) \
	$(foreach arch,$(DIST_PTX_ARCHS),-gencode arch=compute_$(arch),code=compute_$(arch))

# Debian ships Fathom only as a shared library.
FATHOM_SOURCE ?= $(DIST_BUILD)/fathom
FATHOM_OBJECT := $(DIST_BUILD)/fathom.o

$(DIST_BUILD)/fathom/src/tbprobe.c:
	packaging/fetch-fathom.sh $(DIST_BUILD)/fathom

$(FATHOM_OBJECT): $(FATHOM_SOURCE)/src/tbprobe.c
	@mkdir -p $(@D)
	$(CC) -std=gnu11 -O2 -w -I$(<D) -c $< -o $@

ifneq ($(filter dist,$(MAKECMDGOALS)),)
ifneq ($(CUDA),1)
$(error make dist needs nvcc, from the CUDA toolkit: the archive carries the GPU kernels)
endif
endif

# CFLAGS is reset, since the builder's own may name its processor.
dist: $(FATHOM_OBJECT)
	rm -rf $(DIST_FOLDER)
	mkdir -p $(DIST_FOLDER)/licences
	$(MAKE) $(DIST_FOLDER)/glissade EXE=$(DIST_FOLDER)/glissade BUILD=$(DIST_BUILD)/objects \
		CFLAGS=-O3 CPPFLAGS=-I$(FATHOM_SOURCE)/src LDFLAGS='-s -static-libgcc' SANITIZE= MPI=0 \
		GENCODE='$(DIST_GENCODE)' FATHOM=1 FATHOM_LIBRARY=$(FATHOM_OBJECT) \
		SQLITE=1 SQLITE_LIBRARY='-l:libsqlite3.a -lm'
	cp -R LICENSE $(wildcard README.md) docs packaging/glissade.6 $(DIST_FOLDER)
	cp $(FATHOM_SOURCE)/LICENSE $(DIST_FOLDER)/licences/Fathom.txt
	cp packaging/cuda-runtime.txt $(DIST_FOLDER)/licences
	tar -C $(DIST_BUILD) --sort=name --owner=0 --group=0 -czf $(DIST_FOLDER).tar.gz $(DIST_NAME)
	@echo "$(DIST_FOLDER).tar.gz needs glibc $$(objdump -T $(DIST_FOLDER)/glissade | \
		sed -n 's/.*GLIBC_\([0-9.]*\).*/\1/p' | sort -V | tail -n 1) or later."
