"""Each module's `measure` is one job: it takes the folder of the run, and returns JSON."""
