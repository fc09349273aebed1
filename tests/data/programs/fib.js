// Burns CPU time in a recursive function.
function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
// By the clock of the CPU, so that neither a fast machine nor a busy one takes fewer samples.
function main() { for (const start = process.cpuUsage(); process.cpuUsage(start).user < 400000;) fib(32); }
main();
