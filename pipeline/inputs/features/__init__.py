"""Image features, for the variants that look at pixels rather than keypoints."""
