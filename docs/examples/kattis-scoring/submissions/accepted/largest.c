#include <stdio.h>

int main(void) {
    int n, factor = 2;
    if (scanf("%d", &n) != 1) return 1;
    while (n % factor != 0) factor++;
    printf("%d\n", n / factor);
}
