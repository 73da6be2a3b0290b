"""Raman spectra: readers, preparation, mixture rules and a simulator."""
