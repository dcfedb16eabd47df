"""`whom sweep`: planning runs from params.yaml, and running them as DVC experiments."""
