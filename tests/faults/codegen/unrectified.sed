/network\.relu();/d
