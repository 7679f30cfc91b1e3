cuconform_program(performance-kernels LIBRARIES cublas cufft cudnn LINK kernels)
cuconform_group(performance.kernels EXCLUSIVE)
