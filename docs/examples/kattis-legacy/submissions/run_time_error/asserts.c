#include <assert.h>
#include <stdio.h>

int main(void) {
    int a, b;
    if (scanf("%d %d", &a, &b) != 2) return 1;
    assert(a > 0); /* The problem never promised this. */
    printf("%.9f\n", (a + b) / 2.0);
}
