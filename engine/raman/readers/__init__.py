"""Reading the files of Raman instruments, and tables of spectra."""
