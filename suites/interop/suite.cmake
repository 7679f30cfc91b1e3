cuconform_program(interop LINK embedded_sources)
cuconform_group(interop.builds NO_GPU)
cuconform_group(interop.plug_in)
cuconform_group(interop.mex)
# Free memory is the whole GPU's, so nothing else may allocate meanwhile.
cuconform_group(interop.reloading EXCLUSIVE)
