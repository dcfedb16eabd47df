"""What people read: answers, pages and checks."""
