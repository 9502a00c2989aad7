// Called as: check INPUT OUTPUT ANSWER
#include <stdio.h>

enum { OK = 0, WRONG = 1, JURY_FAULT = 3 };

int main(int argc, char **argv) {
    long n, divisor;
    if (argc < 4 || fscanf(fopen(argv[1], "r"), "%ld", &n) != 1) return JURY_FAULT;
    if (fscanf(fopen(argv[2], "r"), "%ld", &divisor) != 1) {
        fprintf(stderr, "expected a number\n");
        return WRONG;
    }
    if (divisor <= 1 || divisor >= n || n % divisor != 0) {
        fprintf(stderr, "%ld is not a proper divisor of %ld\n", divisor, n);
        return WRONG;
    }
    return OK;
}
