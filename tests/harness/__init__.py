"""Real servers, terminals and faults for the tests and the benchmark. docs/development.md has a tour."""
