/traced_kernel<<</d
