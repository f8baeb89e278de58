/* Integers and IEEE floats of any width, held in the low bits of a uint64_t. */
#ifndef HAL_TESTS_TRANSLATION_NUMBERS_H
#define HAL_TESTS_TRANSLATION_NUMBERS_H

#include <stdint.h>

uint64_t low_bits(uint64_t bits, unsigned width);
int64_t sign_extend(uint64_t bits, unsigned width);

long double real_from_bits(unsigned width, uint64_t bits);
uint64_t real_to_bits(unsigned width, long double value); /* rounds to nearest even */
long double real_ulp(unsigned width, long double value);
long double smallest_normal(unsigned width);

/* A well-mixed function of `key`. */
uint64_t scramble(uint64_t key);

/* Edge values in every pairing of operands 0 and 1, then random ones. */
uint64_t integer_operand(unsigned width, unsigned operand, uint32_t sample);

/* Floats of either sign, between 1/4 and 3 in size, with some ties and whole numbers. */
uint64_t real_operand(unsigned width, unsigned operand, uint32_t sample);

/* The contents of a table's pattern buffer and push constants: each word is its index as a float,
 * so that a result shows where it was read. */
uint32_t pattern_word(uint32_t index);

#endif
