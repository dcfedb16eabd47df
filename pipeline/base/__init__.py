"""What every part needs: errors, files, tables, settings, text and video."""
