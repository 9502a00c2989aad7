#include <stdio.h>

int main(void) {
    long n, divisor = 2;
    if (scanf("%ld", &n) != 1) return 1;
    while (n % divisor != 0) divisor++;
    printf("%ld\n", divisor);
}
