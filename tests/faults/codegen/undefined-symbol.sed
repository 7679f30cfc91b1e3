s/^  ++calls;/  extern cudaError_t missing_function();\n  missing_function();/
