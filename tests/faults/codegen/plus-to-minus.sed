s/scale \* x\[i\] + y\[i\]/scale * x[i] - y[i]/
