# Compiles the shim, and links it with the Rust half. `./build` gives OUT and VERSION.
LLVM_BIN ?= /usr/lib/llvm-22/bin
OPTIMISE ?= -O2
CXX := $(LLVM_BIN)/clang++
LLVM_FLAGS := $(patsubst -I%,-isystem %,$(shell $(LLVM_BIN)/llvm-config --cxxflags))
OBJECTS := $(patsubst shim/%.cpp,$(OUT)/shim/%.o,$(wildcard shim/*.cpp))

# A compiler that has the old library open keeps it, since the new one takes its name only when whole.
ifeq ($(OPTIMISE),-O0)
$(OUT)/libpeep.so: $(OUT)/shim/plain.so
	cp $< $@.new
	mv $@.new $@
else
$(OUT)/libpeep.so: $(OUT)/shim/plain.so ../../dist/lay-out ../../dist/training.cpp
	../../dist/lay-out $< $@
endif

# LLVM's symbols are left for the program that loads the library, so that there is one copy of LLVM.
$(OUT)/shim/plain.so: $(OBJECTS) $(OUT)/libplugin.a ../../dist/room.s
	$(CXX) -shared -fuse-ld=lld -Wl,--gc-sections,--exclude-libs=ALL,--strip-debug,--emit-relocs,-z,nodelete $^ -o $@

$(OUT)/shim/%.o: shim/%.cpp Makefile
	@mkdir -p $(@D)
	$(CXX) $(LLVM_FLAGS) $(OPTIMISE) -DNDEBUG -DPEEP_VERSION='"$(VERSION)"' -fPIC -fno-plt -fvisibility=hidden \
		-Wall -Wextra -Werror -MMD -MP -c $< -o $@

-include $(OBJECTS:.o=.d)
