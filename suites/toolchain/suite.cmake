cuconform_program(toolchain SOURCES code_generation.cpp profiling.cpp LINK embedded_sources)
cuconform_group(toolchain.compile LEVEL smoke NO_GPU)
cuconform_group(toolchain.execute)
cuconform_group(toolchain.builds.profiling NO_GPU)
cuconform_group(toolchain.profiling)

# A group's compilers run one after the other, so the routes are spread over several.
cuconform_program(routes SOURCES routes/cases.cpp routes/families.cpp routes/module.cpp routes/routes.cpp
  LINK embedded_sources)
foreach(routes nvcc driver cmake folders)
  cuconform_group(toolchain.builds.${routes} NO_GPU)
  cuconform_group(toolchain.routes.${routes})
endforeach()

cuconform_program(network LIBRARIES cudnn SOURCES network.cpp LINK embedded_sources)
cuconform_group(toolchain.builds.network NO_GPU)
cuconform_group(toolchain.network)
