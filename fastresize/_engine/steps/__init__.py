"""One module for each kind of step, which owns its cost, its scratch, its tables and its run."""
