"""Support vector machines: the fast scorer that searches call, and the final fit."""
