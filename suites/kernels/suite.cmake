cuconform_program(kernels LINK kernels)
cuconform_group(kernels.elementwise LEVEL smoke)
cuconform_group(kernels.fft LEVEL smoke)
cuconform_group(kernels.solve LEVEL smoke)
cuconform_group(kernels.conv LEVEL smoke)
cuconform_group(kernels.large LARGE)

cuconform_program(kernels-cufft LIBRARIES cufft SOURCES with_libraries/cufft.cpp LINK kernels)
cuconform_group(kernels.cufft)

cuconform_program(kernels-cusolver LIBRARIES cusolver SOURCES with_libraries/cusolver.cpp LINK kernels)
cuconform_group(kernels.cusolver)
