// Burns CPU time in a recursive function.
function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
function main() { return fib(34); }
main();
