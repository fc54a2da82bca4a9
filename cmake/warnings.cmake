# Turns warnings on for one of weft's own targets. They are private, so none reaches a consumer.
function(weft_enable_warnings target)
  # Clang's -Wconversion, unlike GCC's, would also report every signed index into a standard container.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wconversion -Wno-sign-conversion)
  if(WEFT_WARNINGS_AS_ERRORS)
    target_compile_options(${target} PRIVATE -Werror)
  endif()
endfunction()
