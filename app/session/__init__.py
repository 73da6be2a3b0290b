"""All that is open in the window, with no widgets: pages show it, and any code can drive it."""
