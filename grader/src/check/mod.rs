//! Decides whether an output matches its answer, and explains where it does not.
