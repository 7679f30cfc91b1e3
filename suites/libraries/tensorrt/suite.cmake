cuconform_program(tensorrt LIBRARIES tensorrt LINK embedded_sources)
cuconform_group(libraries.tensorrt.load LEVEL smoke NO_GPU)
cuconform_group(libraries.tensorrt.network)
# Only what it compiles at test time links TensorRT. So it is built, and lists its cases, where there is none.
unset(cuconform-tensorrt_LIBRARIES)
