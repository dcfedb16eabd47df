"""Pictures and a page for checking who was taken for whom."""
