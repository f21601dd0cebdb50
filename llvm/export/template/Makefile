# `make` builds Folds.so for LLVM 22, and `make check` runs its tests.
LLVM_BIN ?= /usr/lib/llvm-22/bin
OPTIMISE ?= -O1
LLVM_FLAGS := $(patsubst -I%,-isystem %,$(shell $(LLVM_BIN)/llvm-config --cxxflags))

TESTS =

Folds.so: Folds.o Plugin.o
	$(LLVM_BIN)/clang++ -shared $^ -o $@

%.o: %.cpp Folds.h
	$(LLVM_BIN)/clang++ $(LLVM_FLAGS) $(OPTIMISE) -fPIC -fvisibility-inlines-hidden -Wall -Werror -c $< -o $@

.PHONY: check
check: Folds.so
	$(LLVM_BIN)/lit -sv $(LIT_FLAGS) -Dllvm_bin=$(LLVM_BIN) $(TESTS)
