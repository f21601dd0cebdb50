#include <stdio.h>

unsigned sum(unsigned x, unsigned y) { return (x ^ y) + 2 * (x & y); }

int main(int count, char **words) {
  volatile unsigned more = 41;
  printf("%s: %u\n", words[0], sum(count, more));
  return 0;
}
