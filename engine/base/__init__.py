"""What every layer needs: errors, progress, settings, stored records and threads."""
