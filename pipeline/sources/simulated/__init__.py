"""Synthetic keypoints, from labels of where real people looked and pointed."""
