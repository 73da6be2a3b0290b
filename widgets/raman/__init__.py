"""The views of Raman spectra."""
