/* Called as: validate INPUT ANSWER FEEDBACK_DIR/ < output */
#include <stdio.h>
#include <stdlib.h>

enum { ACCEPT = 42, REJECT = 43 };

static int number_in(const char *path) {
    int number;
    FILE *file = fopen(path, "r");
    if (!file || fscanf(file, "%d", &number) != 1) exit(1);
    fclose(file);
    return number;
}

static void write_feedback(const char *dir, const char *name, const char *text) {
    char path[4096];
    snprintf(path, sizeof path, "%s%s", dir, name);
    FILE *file = fopen(path, "w");
    if (!file) exit(1);
    fputs(text, file);
    fclose(file);
}

int main(int argc, char **argv) {
    if (argc < 4) return 1;
    int n = number_in(argv[1]), largest = number_in(argv[2]), divisor;
    char extra;
    if (scanf("%d %c", &divisor, &extra) != 1 || divisor <= 1 || divisor >= n || n % divisor != 0) {
        write_feedback(argv[3], "judgemessage.txt", "not a proper divisor\n");
        return REJECT;
    }
    write_feedback(argv[3], "score_multiplier.txt", divisor == largest ? "1\n" : "0.5\n");
    return ACCEPT;
}
