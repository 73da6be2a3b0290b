"""Plumbing for files of any kind: text tables, workbooks and MATLAB arrays, and the names of their columns."""
