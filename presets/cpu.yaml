# The pointer model for real data on a CPU: two passes through RoBERTa's top layers.
# The keys that are not here take their defaults; `whom preset cpu` prints them all.
version: 1
corpus: data/demo
samples:
  context_before: 80
  context_after: 80
model:
  kind: pointer
  language_model: FacebookAI/roberta-base
  max_tokens: 160
  scoring_precision: auto
  pointer:
    name_draws: 3
train:
  warmup_epochs: 3
  epochs: 2
  select_by: loss
  learning_rate: 0.001
  language_learning_rate: 4e-5
  schedule: linear
  frozen_layers: 6
