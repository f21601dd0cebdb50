# cmake -B build -DCMAKE_C_COMPILER=clang-22 -DCMAKE_BUILD_TYPE=Release -DPEEP_PLUGIN=/path/to/libpeep.so
cmake_minimum_required(VERSION 3.20)
project(sum C)

set(PEEP_PLUGIN "" CACHE FILEPATH "peep's plug-in")
set(RULES "${CMAKE_CURRENT_SOURCE_DIR}/mine.opt")
set(CMAKE_C_COMPILER_LAUNCHER "${CMAKE_COMMAND}" -E env "PEEP_OPTIONS=--rules \"${RULES}\"")
add_compile_options("-fpass-plugin=${PEEP_PLUGIN}" -Rpass=peep)

add_executable(sum main.c)
set_source_files_properties(main.c PROPERTIES OBJECT_DEPENDS "${RULES}")
