# The pointer model for real data on a GPU. These settings have not been run or tuned.
# The keys that are not here take their defaults; `whom preset gpu` prints them all.
version: 1
corpus: data/demo
samples:
  context_before: 80
  context_after: 80
model:
  kind: pointer
  language_model: FacebookAI/roberta-base
  pointer:
    name_draws: 8
train:
  warmup_epochs: 3
  epochs: 3
  select_by: loss
  learning_rate: 0.001
  language_learning_rate: 2e-5
  schedule: linear
