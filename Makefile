# `make` builds ./glissade with whatever it finds, and ./glissade-cluster if that includes Open MPI.
# It installs nothing.
#   CUDA=0, MPI=0, SQLITE=0, ARCHIVE=0    leave these out
#   EXE=, CC=, EVALFILE= the program's name, its compiler and its built-in network
#   CUDA_ARCHS="86 90"  the cards to build for (default: this machine's, or else 75 and 90)
#   SANITIZE=thread     build with sanitizers; use a BUILD= folder of its own
# `make windows` builds ./glissade.exe with MinGW.
# `make tuning` builds ./glissade-tuning, which reads the search's parameters at run time.

EXE ?= glissade
BUILD ?= build
EVALFILE ?= engine/eval/default.nnue
CFLAGS ?= -O3
KERNELS ?= $(BUILD)/kernels

NVCC ?= $(firstword $(shell command -v nvcc) $(wildcard /usr/local/cuda/bin/nvcc))
MPICC ?= mpicc
ifneq ($(MPI),0)
MPI_FLAGS := $(patsubst -I%,-isystem %,$(shell $(MPICC) --showme:compile 2>/dev/null))
MPI_LIBRARIES := $(shell $(MPICC) --showme:link 2>/dev/null)
endif
# 1 if a program with these headers, expression and library can be built.
HAS_LIBRARY = $(shell echo 'int main(void) { return (int)$(2); }' | \
	$(CC) $(CPPFLAGS) $(1:%=-include %) -x c - $(LDFLAGS) $(3) -o /dev/null 2>/dev/null && echo 1 || echo 0)
ifndef MPI
MPI := $(call HAS_LIBRARY,mpi.h,MPI_Finalize(),$(MPI_FLAGS) $(MPI_LIBRARIES))
endif
ifndef SQLITE
SQLITE := $(call HAS_LIBRARY,sqlite3.h,sqlite3_threadsafe(),-lsqlite3)
endif
ARCHIVE_LIBRARY ?= -larchive -lz
ifndef ARCHIVE
ARCHIVE := $(call HAS_LIBRARY,archive.h zlib.h,archive_version_number() + !zlibVersion(),$(ARCHIVE_LIBRARY))
endif

# The search joins conditions with & and |, since && and || cost a GPU branches.
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wno-missing-field-initializers \
	-Wno-bitwise-instead-of-logical
SANITIZER_FLAGS := $(if $(SANITIZE),-g1 -fsanitize=$(SANITIZE) -fno-sanitize-recover=all)
ifdef TUNING
PARAMETER_NAMES := $(BUILD)/parameter_names.h
override CPPFLAGS += -DTUNING -include $(PARAMETER_NAMES)
endif
TARGET := $(shell $(CC) -dumpmachine)
SYSTEM := $(if $(findstring mingw,$(TARGET)),windows,linux)
SYSTEM_FLAGS_windows := -Iengine/base/windows -include engine/base/windows/posix.h \
	-D_FILE_OFFSET_BITS=64 -D_WIN32_WINNT=0x0A00
SYSTEM_LIBRARIES_linux := -pthread -ldl
SYSTEM_LIBRARIES_windows := -static -lwinmm -Wl,--stack,8388608
# On Windows, GCC keeps vectors on a stack that it has not aligned for them (its bug 54412).
CODE_FLAGS_windows := -Wa,-muse-unaligned-vector-move
CODE_FLAGS_linux := -pthread

SOURCE_FLAGS := -std=c11 -D_GNU_SOURCE -I. -DDEFAULT_NETWORK='"$(EVALFILE)"' $(CPPFLAGS)
COMPILE = $(CC) $(SOURCE_FLAGS) $(SYSTEM_FLAGS_$(SYSTEM)) $(CODE_FLAGS_$(SYSTEM)) $(WARNINGS) \
	$(CFLAGS) $(SANITIZER_FLAGS) -MMD -MP
LINK = $(CC) $(CFLAGS) $(SANITIZER_FLAGS) $(LDFLAGS)
LIBRARIES := -lm $(SYSTEM_LIBRARIES_$(SYSTEM))
OTHER_SYSTEM := $(filter-out $(SYSTEM),linux windows)

# The hot code is compiled once for each instruction set, and chosen when the program runs.
MACHINE := $(firstword $(subst -, ,$(TARGET)))
VARIANTS := plain $(if $(filter x86_64,$(MACHINE)),avx2 avx512) $(if $(filter aarch64,$(MACHINE)),neon)
VARIANT_FLAGS_plain := -DPLAIN_VECTORS
VARIANT_FLAGS_avx2 := -mavx2 -mbmi -mbmi2 -mpopcnt
VARIANT_FLAGS_avx512 := $(VARIANT_FLAGS_avx2) -mavx512f -mavx512bw -mavx512vl

SOURCES_IN = $(sort $(shell find $(1) -name '*.c'))
OBJECTS_IN = $(patsubst %.c,$(BUILD)/%.o,$(call SOURCES_IN,$(1)))

ENGINE_SOURCES := $(filter-out %/cpu_variant.c engine/cache/% engine/files/unpack% engine/base/$(OTHER_SYSTEM)/%,\
	$(call SOURCES_IN,engine))
ifeq ($(SQLITE),1)
ENGINE_SOURCES += $(filter-out %/absent.c,$(wildcard engine/cache/*.c))
SQLITE_LIBRARY ?= -lsqlite3
LIBRARIES += $(SQLITE_LIBRARY)
else
ENGINE_SOURCES += $(filter-out engine/cache/store%,$(wildcard engine/cache/*.c))
LEFT_OUT += "Built without the cache (Debian: libsqlite3-dev)."
endif
ifeq ($(ARCHIVE),1)
ENGINE_SOURCES += engine/files/unpack.c
LIBRARIES += $(ARCHIVE_LIBRARY)
else
ENGINE_SOURCES += engine/files/unpack_absent.c
LEFT_OUT += "Built without reading compressed files (Debian: libarchive-dev, zlib1g-dev)."
endif
ENGINE_OBJECTS := $(ENGINE_SOURCES:%.c=$(BUILD)/%.o) $(VARIANTS:%=$(BUILD)/variants/%.o)
UCI_OBJECTS := $(call OBJECTS_IN,uci)

# What nvcc can build here. Make has only lists of words, so a ^ stands for each space.
ifneq ($(CUDA),0)
CUDA_FINDINGS := $(if $(NVCC),$(shell CUDA_HOME='$(CUDA_HOME)' CUDA_ARCHS='$(CUDA_ARCHS)' \
	PASSED='$(KERNELS)/nvcc-trial' sh packaging/find-cuda.sh $(NVCC) $(NVCCFLAGS) | tr ' ' ^),\
	unusable:it^needs^nvcc,^from^the^CUDA^toolkit)
endif
CUDA_FINDING = $(subst ^, ,$(patsubst $(1):%,$(or $(2),%),$(filter $(1):%,$(CUDA_FINDINGS))))
NO_CUDA_CAUSE := $(call CUDA_FINDING,unusable)$(call CUDA_FINDING,needless)
CUDA ?= $(if $(NO_CUDA_CAUSE),0,1)
LEFT_OUT += $(call CUDA_FINDING,note,'%')

ALL_CUDA_ARCHS := 75 80 86 89 90 100 120
ifeq ($(CUDA),1)
$(if $(call CUDA_FINDING,unusable),$(error The GPU back end cannot be built: $(NO_CUDA_CAUSE)))
ifndef CUDA_ARCHS
CUDA_ARCHS := $(sort $(call CUDA_FINDING,arch))
endif
# Machine code for these cards, and PTX from which the driver compiles for any later one.
GENCODE := $(foreach arch,$(CUDA_ARCHS),-gencode arch=compute_$(arch),code=[sm_$(arch),compute_$(arch)])
NVCC_FLAGS = -std=c++17 -O3 -I. $(CPPFLAGS) $(NVCCFLAGS) -diag-suppress 177
NVCC_COMPILE = $(NVCC) $(NVCC_FLAGS) $(GENCODE) --threads 0
CUDA_HEADER := $(call CUDA_FINDING,header)
MODULES := $(filter-out layout,$(basename $(notdir $(wildcard gpu/kernels/*.cu))))
GPU_OBJECTS := $(filter-out %/absent.o,$(call OBJECTS_IN,gpu))
# The host's side of a card takes three things from the toolkit, all of which lie in this folder.
GPU_FLAGS = -isystem $(KERNELS) -DKERNEL_FOLDER='"$(KERNELS)"' -include $(KERNELS)/layout.h
GPU_HEADERS = $(KERNELS)/cuda.h $(KERNELS)/layout.h
else
GPU_OBJECTS := $(BUILD)/gpu/absent.o
LEFT_OUT += 'Built without the GPU back end ($(or $(NO_CUDA_CAUSE),CUDA=0)).'
endif

ifeq ($(MPI),1)
CLUSTER_EXE := $(EXE)-cluster
else ifeq ($(SYSTEM),linux)
LEFT_OUT += "Built without glissade-cluster (Debian: libopenmpi-dev)."
endif
CLUSTER_OBJECTS := $(call OBJECTS_IN,cluster)

.PHONY: all tuning clean FORCE
all: $(EXE) $(CLUSTER_EXE)

tuning:
	@$(MAKE) TUNING=1 EXE=$(EXE)-tuning BUILD=$(BUILD)/tuning MPI=0 SQLITE=0 ARCHIVE=0 LEFT_OUT=

$(PARAMETER_NAMES): engine/search/params.h
	@mkdir -p $(@D)
	sed -n 's/^ *X(\([A-Z_]*\),.*/#define \1 TUNED(\1)/p' $< >$@

$(EXE): $(UCI_OBJECTS) $(GPU_OBJECTS) $(ENGINE_OBJECTS)
	$(LINK) $^ $(LIBRARIES) -o $@
	@$(if $(LEFT_OUT),printf '%s\n' $(LEFT_OUT))

$(BUILD)/cluster/transport/mpi_transport.o: private COMPILE += $(MPI_FLAGS)
$(EXE)-cluster: $(CLUSTER_OBJECTS) $(filter-out %/uci/commands/main.o,$(UCI_OBJECTS)) $(GPU_OBJECTS) $(ENGINE_OBJECTS)
	$(LINK) $^ $(LIBRARIES) $(MPI_LIBRARIES) -o $@

# Writes a text to the target, but leaves its time alone if it has that text already.
RECORD = mkdir -p $(@D) && echo '$(subst ',,$(1))' > $@.new && \
	if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi

# tools/train.py makes this itself when it trains on a GPU.
$(BUILD)/trainer-kernels.so: $(wildcard tools/training/*.cu engine/*/*.h)
	@mkdir -p $(@D)
	$(NVCC_COMPILE) -Xcompiler -Wall,-fno-exceptions,-fno-threadsafe-statics,-fPIC -shared $(filter %.cu,$^) -o $@

# Everything is rebuilt when the way of building changes.
CONFIGURATION := $(BUILD)/configuration
$(CONFIGURATION): FORCE $(PARAMETER_NAMES)
	@$(call RECORD,$(COMPILE) $(LIBRARIES) $(GPU_FLAGS))
$(KERNELS)/configuration: FORCE $(PARAMETER_NAMES)
	@$(call RECORD,$(NVCC_COMPILE) $(CUDA_HEADER))

COMMIT := $(shell sh packaging/commit.sh)
$(BUILD)/commit: FORCE
	@$(call RECORD,$(COMMIT))
$(BUILD)/engine/base/version.o: $(BUILD)/commit
$(BUILD)/engine/base/version.o: private COMPILE += -DGLISSADE_COMMIT='"$(COMMIT)"'

$(BUILD)/%.o: %.c $(CONFIGURATION)
	@mkdir -p $(@D)
	$(COMPILE) -c $< -o $@

COMPILE_MODULE = $(NVCC_COMPILE) -MMD -MP -MF $@.d -MT $@ -fatbin $< -o $@
$(KERNELS)/%.fatbin: gpu/kernels/%.cu $(KERNELS)/configuration
	$(COMPILE_MODULE)

$(KERNELS)/layout.h: gpu/kernels/layout.cu $(KERNELS)/configuration
	$(NVCC) $(NVCC_FLAGS) -arch=compute_$(firstword $(CUDA_ARCHS)) -MMD -MP -MF $@.d -MT $@ -ptx $< -o $@.ptx
	sed -n 's/.* shared_layout = \([0-9]*\);/#define KERNEL_LAYOUT \1/p' $@.ptx >$@

# A copy, since the toolkit's folder may also have the C library's headers, which MinGW must not see.
$(KERNELS)/cuda.h: $(KERNELS)/configuration
	cp '$(CUDA_HEADER)' $@

$(GPU_OBJECTS): $(GPU_HEADERS)
$(GPU_OBJECTS): private COMPILE += $(GPU_FLAGS)
$(patsubst %,$(BUILD)/gpu/%.o,$(filter-out answer,$(MODULES))): $(BUILD)/gpu/%.o: $(KERNELS)/%.fatbin
$(BUILD)/gpu/card.o: $(KERNELS)/answer.fatbin

$(VARIANTS:%=$(BUILD)/variants/%.o): $(BUILD)/variants/%.o: engine/cpu/cpu_variant.c $(CONFIGURATION)
	@mkdir -p $(@D)
	$(COMPILE) $(VARIANT_FLAGS_$*) -DCPU_CODE=CPU_CODE_$* -c $< -o $@

$(BUILD)/engine/eval/network.o: $(EVALFILE)
$(BUILD)/uci/analysis/formats/html.o $(BUILD)/uci/analysis/page/embed.o: $(wildcard uci/analysis/page/*)
$(BUILD)/uci/practice/insights.o $(BUILD)/uci/practice/puzzles.o: $(wildcard uci/practice/page/*)

clean:
	rm -rf $(BUILD) $(EXE) $(EXE)-cluster $(EXE)-tuning $(EXE).exe

-include tests/tests.mk packaging/packaging.mk packaging/windows.mk
-include $(wildcard $(KERNELS)/*.d $(BUILD)/*/*.d $(BUILD)/*/*/*.d $(BUILD)/*/*/*/*.d)
