#include <stdio.h>

unsigned parity(unsigned x) { return x * (x + 1) & 1; }

int main(int count, char **words) {
  printf("%s: %u\n", words[0], parity(count));
  return 0;
}
