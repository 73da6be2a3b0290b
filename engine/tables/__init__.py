"""Wide tables such as gene expression: readers and a simulator."""
