cuconform_program(numerics) cuconform_group(numerics.ieee) cuconform_group(numerics.functions)
    cuconform_group(numerics.fast) cuconform_group(numerics.half) cuconform_group(numerics.exhaustive LEVEL acceptance)
