s/image\[row + column \* rows\]/image[row * columns + column]/
