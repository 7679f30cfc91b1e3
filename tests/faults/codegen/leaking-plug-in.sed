/cudaFree(gpu_output);/d
