"""Runs Speleo's sweeps and exports on a Dask cluster."""
