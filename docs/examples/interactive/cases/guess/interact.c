// Called as: interact INPUT ANSWER FEEDBACK_DIR/
#include <stdio.h>

enum { ACCEPT = 42, REJECT = 43 };

int main(int argc, char **argv) {
    int secret, guess;
    if (argc < 4 || fscanf(fopen(argv[1], "r"), "%d", &secret) != 1) return 1;
    for (int turn = 0; turn < 7; turn++) {
        if (scanf("%d", &guess) != 1) {
            fprintf(stderr, "expected a guess\n");
            return REJECT;
        }
        puts(guess < secret ? "higher" : guess > secret ? "lower" : "correct");
        fflush(stdout);
        if (guess == secret) return ACCEPT;
    }
    fprintf(stderr, "out of guesses\n");
    return REJECT;
}
