# The paper's network, made small enough for a CPU, on simulated games.
# The keys that are not here take their defaults; `whom preset paper-demo` prints them all.
version: 1
corpus: data/demo
demo:
  games: 60
samples:
  context_before: 1
  context_after: 1
model:
  language_model: sentence-transformers/all-MiniLM-L6-v2
  paper:
    point_size: 32
    hidden_size: 128
    feedforward_size: 256
    heads: 4
    visual_layers: 1
    fusion_layers: 1
train:
  warmup_epochs: 200
  epochs: 3
  select_by: loss
  batch_size: 32
  learning_rate: 0.0003
  language_learning_rate: 5e-5
  schedule: linear
  frozen_layers: 5
