"""Text, numbers and spreadsheets as people save them."""
