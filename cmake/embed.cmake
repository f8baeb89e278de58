# Writes INPUT's bytes and a NUL to the header OUTPUT as the array NAME, and their number as NAME_size.
file(SIZE ${INPUT} size)
file(READ ${INPUT} bytes HEX)
string(REGEX REPLACE "(................................)" "\\1\n" bytes "${bytes}")
string(REGEX REPLACE "([0-9a-f][0-9a-f])" "'\\\\x\\1'," bytes "${bytes}")
file(WRITE ${OUTPUT} "static const char ${NAME}[] __attribute__((aligned(8))) = {\n${bytes}0};\n"
                     "enum { ${NAME}_size = ${size} };\n")
