"""Views of sweeps and scans."""
