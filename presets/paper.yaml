# The settings of Lee et al. (CVPR 2024). They need a GPU: point `corpus` at your data.
# The keys that are not here take their defaults; `whom preset paper` prints them all.
version: 1
corpus: data/demo
pose:
  backend: alphapose
train:
  warmup_epochs: 10
  epochs: 190
