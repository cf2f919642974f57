# The commands of _opgen_add_calls. Each file has its own, since Make would touch a second output.
foreach(output IN LISTS outputs)
  add_custom_command(OUTPUT "${output}"
    COMMAND "$<TARGET_PROPERTY:${target},${key}_command>" --objects ${objects}
    DEPENDS ${objects} ${callers} "$<TARGET_PROPERTY:${target},${key}_inputs>"
    WORKING_DIRECTORY "${CMAKE_BINARY_DIR}"
    COMMENT "Reading the calls of ${target}"
    COMMAND_EXPAND_LISTS VERBATIM)
endforeach()
if(CMAKE_GENERATOR MATCHES "Ninja")
  add_custom_target(${key}_calls DEPENDS ${outputs})
endif()
