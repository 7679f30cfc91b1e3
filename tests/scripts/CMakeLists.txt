if(NOT WIN32)
  cuconform_test_program(scripts)
endif()
