s/out\[i\] = in\[i\] + 2/out[i] = static_cast<int>(in[i]) + 2/
