# With the `fuzz` preset these are libFuzzer's programs. Otherwise they replay the inputs that once
# made them fail.

set(library_for_ptx ocelot_base)
set(library_for_fatbin ocelot_base)
set(library_for_elf ocelot_scanner)
set(library_for_profile ocelot_reports)

add_library(fuzz_entry OBJECT entry.cpp)
target_link_libraries(fuzz_entry PRIVATE ocelot_base)
if(fuzzer-no-link IN_LIST OCELOT_SANITIZERS)
  target_compile_definitions(fuzz_entry PRIVATE OCELOT_LIBFUZZER)
  add_link_options(-fsanitize=fuzzer)
endif()

foreach(name ptx fatbin elf profile)
  add_executable(fuzz_${name} ${name}.cpp)
  target_link_libraries(fuzz_${name} PRIVATE fuzz_entry ${library_for_${name}})
  file(GLOB inputs CONFIGURE_DEPENDS inputs/${name}/*)
  if(inputs)
    add_test(NAME fuzz/${name} COMMAND fuzz_${name} ${inputs})
  endif()
endforeach()

add_library(fuzz_text OBJECT swap_words.cpp)
target_link_libraries(fuzz_ptx PRIVATE fuzz_text)
target_link_libraries(fuzz_profile PRIVATE fuzz_text)
