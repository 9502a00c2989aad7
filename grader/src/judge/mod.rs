//! Turns facts into verdicts. Nothing here touches a file or a process.
