set_source_files_properties("${CMAKE_CURRENT_LIST_DIR}/imprecise_functions.cu" PROPERTIES
  COMPILE_OPTIONS "-prec-div=false;-prec-sqrt=false")
