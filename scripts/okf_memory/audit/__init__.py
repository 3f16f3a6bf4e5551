"""Looking over a whole bundle: `validate`, `check` and `sync`."""
