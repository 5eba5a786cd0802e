"""Files, threads and progress: what any program needs."""
