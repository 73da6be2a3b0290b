"""One module for each family of formats. Each gives a `Reading`."""
