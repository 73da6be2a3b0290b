"""Icons, themes and report templates."""
