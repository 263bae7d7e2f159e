"""The programs that are measured, generated on first use and kept under target/perf/inputs."""
