# Builds the emulated driver into $(OUT). The tests run this themselves.
OUT ?= ../../../target/emulator
KERNELS := ../../main/cuda
SAMPLE := ../../../../samples/src/main/resources/io/graphflux/samples
# Misaligned accesses fault on a GPU, so they must here too.
FLAGS := -std=c++20 -O1 -fPIC -pthread -Wall -Werror -ffp-contract=off -fno-strict-aliasing -fcf-protection=none \
	-fsanitize=alignment -fsanitize-undefined-trap-on-error
DRIVER := $(patsubst %,$(OUT)/%.o,context memory streams warps host_kernels)

all: $(OUT)/libcuda.so.1 $(OUT)/libcublas.so.12 $(OUT)/libcublas.so.13

$(OUT)/host_kernels.o: $(wildcard $(KERNELS)/*) $(SAMPLE)/prepare.cu
$(OUT)/cublas.o: FLAGS += -O3 -fno-sanitize=alignment

$(OUT)/%.o: %.cpp emulator.h Makefile
	@mkdir -p $(OUT)
	g++ $(FLAGS) -I$(KERNELS) -I$(SAMPLE) -c $< -o $@

$(OUT)/libcuda.so.1: $(DRIVER)
	g++ -shared -pthread -Wl,-soname,libcuda.so.1 $^ -o $@

# JCublas asks for versioned symbols, and the loader aborts the process if they are not.
$(OUT)/libcublas.so.%: $(OUT)/cublas.o $(OUT)/libcuda.so.1
	echo '$(@F) { global: *; };' > $@.map
	g++ -shared -pthread -Wl,-soname,$(@F) -Wl,--version-script,$@.map $^ -o $@

# Not a part of the emulator: the bundle takes it to machines that have only cuBLAS 13.
$(OUT)/shim/libcublas.so.12: cublas_shim.cpp
	@mkdir -p $(@D)
	echo '$(@F) { global: *; };' > $@.map
	g++ -O1 -fPIC -Wall -Werror -shared -Wl,-soname,$(@F) -Wl,--version-script,$@.map $< -o $@
