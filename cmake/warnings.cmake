# Turns warnings on for one of weft's own targets. They are private, so none reaches a consumer.
function(weft_enable_warnings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wconversion)
  if(WEFT_WARNINGS_AS_ERRORS)
    target_compile_options(${target} PRIVATE -Werror)
  endif()
endfunction()
